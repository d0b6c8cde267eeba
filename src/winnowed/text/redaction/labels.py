"""What the words around a value say that it is.

Digits alone rarely tell an account number from an order number, so the nearest label decides.
"""

from typing import Literal, cast

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.spans import SensitiveClass

Label = SensitiveClass | Literal["harmless"]

_REACH = 64
_FAR_REACH = 160

_LABEL = LazyPattern(r"""
    (?<![a-z\[])(?=[^\W\d_])(?:
      (?P<government>
        ssn|ss\s?\#|social\s+(?:security|insurance)|my\s+social|social(?=\s(?:is|\#)|:)
      | (?-i:SIN|TIN|EIN|NI|PAN|PPSN?|BSN)
      | national\s+(?:insurance|id\w*)|nino|passport|(?:driver'?’?s?'?|driving)\s+licen[cs]e
      | (?-i:DL)|tax\s?(?:id\w*|payer(?:\s+id)?|number|file|reference|code)|itin|utr|tfn|nhs
      | medicare|medicaid|aadhaa?r|cpf|dni|nie|nif|curp|pesel|nric|personnummer|codice\s+fiscale
      | (?:id|identity|green|residence|health|insurance)\s+card|(?:state|voter|government)\s+id
      | (?:identity|alien|visa)\s+number|residence\s+permit|steuer-?id\w*|reisepass|pasaporte
      | (?:personal)?ausweis\w*|passeport|s[ée]curit[ée]\s+sociale|sozialversicherungs\w+
      | s[ée]cu|rfc\s+(?:es|is)|rut|cuit|cuil|c[ée]dula|cnpj|(?-i:RG|CPR|AHV|IRD|NIN|HKID|CNIC|NIK)
      | emirates\s+id|(?:my|her|his)\s+id(?:\s+number)?|f[øo]dselsnummer|henkilötunnus|hetu
      | (?:licen[cs]e|permit)\s+(?:number|no)|insurance\s+(?:member\s+)?(?:id|number)
      | kimlik|паспорт\w*|снилс|инн
      )
    | (?P<card>
        cards?|cc|visa|master\s?card|amex|american\s+express|maestro|debit|kreditkarte\w*
      | tarjeta|carte|cart[aã]o|karten(?:nummer|nr)|carta|карт[аыу]|jcb|diners|discover
      )
    | (?P<harmless>
        orders?|invoices?|tickets?|tracking|parcel|shipment|serial|imei|isbn|ean|upc|sku|barcode
      | version|build|release|commit|sha\d*|md5|hash|checksum|digest|fingerprint|revision|uuid|guid
      | ref|reference|confirmation|booking|reservation|case|issue|receipt|transaction|port|pid
      | timestamp|epoch|trace|request|job|run|model|part|product|item|flight|zip|postcode|balance
      | total|amount|salary|revenue|budget|limit\s+(?:is|of|to)|population|ip|(?<![a-z]\s)id
      | (?:user|customer|client|session|project|employee|member|account|app|tenant|device)[\s_]?id
      | (?:aws|cloud|gcp|azure)\s+account|(?:primary|foreign|cache|public|idempotency|sort)\s+key
      | key\s+(?:file|name|id)|lines|offsets?
      )
    | (?P<bank>
        iban|accounts?|acct|a/c|routing(?!\s+(?:table|rule|key))|aba|sort\s?code|bsb|clabe
      | transit(?<!in[ ]transit)|checking
      | savings|direct\s+deposit
      | acc|konto\w*|cuenta|compte|conta|conto|rekening\w*|bankgiro|cbu|(?-i:RIB)|сч[её]т\w?|bank
      )
    | (?P<phone>
        (?:tele|cell\s?)?phones?|tel|mobile|mob|cell|fax|landline|desk|hotline|whatsapp|sms|signal
      | call(?:s|ed|ing)?|ring|dial|text(?:s|ed)?|messages?\s+(?:to|on|at)|answering|voicemail
      | reach(?:ed|able)?|contact(?:ed)?|registered|(?:my|her|his|their|our|your|(?<=['’])s)\s+
        (?:(?:new|old|work|home|office|direct|personal)\s+)?(?:number|line|no\.)
      | telefon\w*|handy\w*|tel[ée]fono|m[óo]vil|celular|t[ée]l[ée]phone|portable|телефон\w*
      | (?:mi|mon|meu|mio|meine|mijn|мой)\s+(?:n[úu]m[eé]ro|nummer|номер)|ll[áa]m[ae]\w*|appel+e\w*
      | rufnummer|ruf|erreichbar|cellulare|mobiel|mobil(?:nummer)?|ph(?=[:.#])|wa\.me
      | viber|telegram|wechat|zelle|(?<!\.)txt|hit\s+me\s+up|hmu
      )
    | (?P<secret>(?:api)?keys?|tokens?|secrets?|bearer|credentials?|creds|(?-i:PAT)|schlüssel
      | (?:2fa|mfa|totp)\s+seed)
    )(?![a-z])
    | (?=[\u3000-\ud7ff])(?:
      (?P<phone_cjk>电话|電話|手机|手機|携帯|전화|휴대폰|연락처)
    | (?P<card_cjk>卡号|卡號|信用卡|カード|카드)
    | (?P<government_cjk>身份证|身分證|护照|護照|マイナンバー|旅券|주민(?:등록|번호)|여권)
    | (?P<bank_cjk>账号|账户|帳號|口座|계좌)
    )
""")
_SENTENCE_END = LazyPattern(
    r"(?<=[a-z\]]{4})[.!?]\s+(?!(?:it|that|(?:the\s+)?number|here)\b)(?=\D)"
)
_PHONE_AFTER = LazyPattern(
    r"""[ \t(-]{1,3}(?:office|fax|mobile|cell|home|work
        |is\s+(?:my|her|his|our|their)\s+(?:\w{1,10}\s)?(?:number|phone|cell|mobile|whatsapp))\b"""
)


def label_before(text: str, position: int, earliest: int = 0) -> Label | None:
    """The last label in the few words of the same sentence that lead up to a position.

    The subject of "..., is" stands before an aside, and so further back.
    """
    reach = _FAR_REACH if text.endswith(", is ", 0, position) else _REACH
    start = max(earliest, position - reach)
    for boundary in _SENTENCE_END.compiled.finditer(text, start, position):
        start = boundary.end()
    names = [found.lastgroup or "" for found in _LABEL.compiled.finditer(text, start, position)]
    return cast("Label", names[-1].removesuffix("_cjk")) if names else None


def is_called_phone_after(text: str, position: int) -> bool:
    """Whether a label follows, as on a business card: "781 1704 office"."""
    return _PHONE_AFTER.compiled.match(text, position) is not None
