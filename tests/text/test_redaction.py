import re
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winnowed.text.redaction import redact, redact_value

# Built from pieces so that secret scanners do not take this file for a leak.
RANDOM = "q7Xk2Lm9" + "Rt4Vb8Nc1Zp6" + "Hd3Jw5Ys0Fg2AeUo"

# What must be masked stands between « and ».
MASKED = {
    "card": [
        "Charge «4111 1111 1111 1111» 12/28 please",
        "use «5555-5555-5555-4444».",
        "it's «378282246310005», expiring soon",
        "My card number is «1234 5678 9012 3456»",
        "the CVV is «737»",
        "我的卡号是«4111111111111111»。",
        "its «4 2 4 2 4 2 4 2 4 2 4 2 4 2 4 2»",
        "JCB «３５３０１１１３３３３０００００»",
        "«4111111111111111»|12|2027|«321»",
        "Charge my credit card. Number is «676343514615»",
    ],
    "bank": [
        "Send it to «DE89 3704 0044 0532 0130 00» by Friday",
        "«gb82west12345698765432» is the one",
        "sort code «20-45-77», account number «41298765»",
        "Routing: «021000021»",
        "account «0532013000»",
        "routing number «110000000»",
    ],
    "government": [
        "It is «219-09-9999».",
        "my ssn is «219099999»",
        "Passport number «X4829173»",
        "NI number «QQ 12 34 56 C»",
        "My driver's license is «D123-4567-8901»",
        "«529.982.247-25»",
    ],
    "email": [
        "Write to «ana.o'neil+x@mail.example.co.uk».",
        "«ana [at] example [dot] org»",
        "my email is «sam @ example.com»",
        "I'm «ana92 at gmail»",
        "it's «ana dot silva at example dot com»",
    ],
    "phone": [
        "«+44 7700 900123» works after six",
        "Try «(415) 555-0132».",
        "Call me on «555 0132»",
        "my number is «five five five, oh one two, double four five six»",
        "Fax: «(01527) 917631»",
        "mi número es «612 34 56 78»",
        "https://wa.me/«4915123456789»",
        "Mum is on «07700 900123» now",
        "Phone:\n«9469 9966»",
        "«781 1704» office",
    ],
    "password": [
        "I log in as jmartin92 with «Tr0mbone!Sky» and then it spins",
        "«Peanut&Jelly4» <- thats the password for the pdf",
        'echo "deploy:«Kq7mzPlum»" | chpasswd',
        'WiFi.begin("Workshop", "«solder1ron»");',
        "keytool -genkey -storepass «andr0idKs»",
        "Our passwords are rotated often. The admin one is now «greyGull#204».",
        "mật khẩu là «phobo2023»",
        "user,password,role\namir,«Falc0nRidge»,admin\nbea,«marmalade»,viewer",
        "got the 2fa text, it says «738 204»",
        "my seed is «ripple amber lunar oyster cactus velvet noble drift spoon eagle pen thumb»",
        "my password is «hunter2»",
        "my passwrod is «fakeTypo88»",
        "«6093» is the PIN for my SIM",
        "I changed the PIN from «1111» to «8642»",
        "pin number's «four eight two one»",
        "define('DB_PASSWORD', '«fake-wp-db-1»');",
        '- name: SMTP_PASS\n  value: "«fakeSmtp881»"',
        "recovery codes: «fa4e1-0c9d2», «77ab3-e01f5»",
        "the password should be «tangerine» unless Sam changed it",
        "My password is «swordfish».",
        "The wifi password at the cabin is «purple monkey dishwasher», by the way",
        "password: «correct horse battery staple»",
        'the passphrase is "«it was a dark night»"',
        "My passphrase is «the owl flies at midnight».",
        "I changed my password to «marmalade» yesterday",
        "The password for db.example.org is «S3cr3t!x»",
        "«Tr0ub4dor&3» is my password",
        "Log in as admin with «Winter2024!»",
        "creds are admin / «p4ssw0rd99»",
        "user bob pass «b0bRules»",
        "postgres://app:«s3cr@t»@db.example.org:5432/app",
        "mysql -u root -p«Xy12abc» shop",
        "curl -u ana:«opensesame» https://example.org",
        "DB_PASSWORD=«swordfish»",
        '{"user": "a", "password": "«two words»"}',
        "Server=db;Uid=sa;Pwd=«Abc123x»;Database=x",
        "My PIN is «4821».",
        "The code for the front door is «1937#»",
        "changed my pw from «oldOne_111» to «newOne_222» btw",
        "My backup codes are «abcd-1111-aaaa» and «efgh-2222-bbbb».",
        "I keep forgetting the router password, which Sam made «Plum-7781x»",
        "the login for the NAS is root and «kx9!Tq22»",
        "I use «sunflower» as my password everywhere",
        "the password, in case you need it, is «opensesame»",
        "My master password is «I love my 3 cats»",
        "ssh in as ubuntu, password «ubuntu123»",
        "The safe opens with «12-34-56»",
        "Mein Passwort ist «Sommer2024»",
        "我的密码是«abc12345»",
        "<password>«tiger»</password>",
    ],
    "secret": [
        f"use «sk-{RANDOM}» for now",
        f"«ghp_{RANDOM}»",
        f"Here you go: «{RANDOM}»",
        "Authorization: Basic «YWxhZGRpbjpvcGVu»",
        "our API key is «9f8e7d6c5b4a39281706f5e4d3c2b1a0»",
        "export STRIPE_KEY=«abcdefgh»",
        "https://example.org/a?access_token=«a1b2c3d4e5»&page=2",
        "apiKey: '«not-very-random»'",
        "key:\n«-----BEGIN RSA PRIVATE" + " KEY-----\nRVhBTVBMRU9OTFlOT1RB\nRkFLRQ==»",
        "«-----BEGIN PRIVATE" + " KEY-----\nRVhB\n-----END PRIVATE KEY-----» ok",
        "«eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0.c2lnbmF0dXJl»",
    ],
}
KEPT = [
    "2. **Netgear Orbi**: a fast Wi-Fi system with **Authentication** built in",
    "I log in to my PlayStation5 with OAuth2Client",
    "| Site | Password |\n| --- | --- |\n| Bank | required |",
    "I forgot my PIN in 2019, and my passcode costs 2500 dollars to reset",
    "1. pwd: Shows the current folder",
    "I called it with 1, 2, 3, 4, 5, 6, 7",
    "y = x @ self.weights, and I work at yahoo",
    "the account has 1200345 followers",
    "the pin is 300 mm long",
    "My password manager is KeePassXC.",
    "My password is stored in 1Password.",
    "The password is too short, and the password policy is strict.",
    "The password is case sensitive.",
    "Passwords are hashed with bcrypt.",
    "I sent my password to Dana.",
    "The password must be 12 characters long.",
    "I changed my password to something stronger.",
    "We log in with OAuth2 and sign in using GitHub.",
    "Our API key is stored in the PAYMENTS_API_KEY environment variable.",
    "Our token lifetime is 45 minutes. max_tokens=4096",
    "The secret is patience. The secret: practise daily.",
    "password = os.environ['DB_PASSWORD']",
    "connect(password=password, token=self.token)",
    "def login(user: str, password: str) -> None:",
    "API_KEY=${API_KEY} TOKEN=<your-token>",
    "Order 4111111111111111 shipped; tracking number 9400 1000 0000 0000 0000 00.",
    "My order number is 112-4839201-5567234 and the invoice is 415-555-0132.",
    "We pin version 10.15.7 on 192.168.100.200, port 5432.",
    "commit 3f2a9c1e8b7d6f5a4c3b2a1908f7e6d5c4b3a291",
    "The id is 550e8400-e29b-41d4-a716-446655440000.",
    "Call me on 2024-03-15 at 10:30, or in 2019-2023.",
    "My account has 1500000 users and 250000 dollars.",
    "My savings account reached 2500000 and the password bug is ticket AUTH-12345.",
    "I use Bitwarden as my password manager, and log in using Microsoft365.",
    "The key file is id_ed25519_work2024",
    "The timestamp is 1718000000000, ISBN 978-0-306-40615-7.",
    "git@github.com:ana/app.git, logo@2x.png, react@18.2.0, ssh deploy@web.example.org",
    "https://docs.example.org/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit",
    "AbstractSingletonProxyFactoryBean2Configuration is in src/main/java/App2.java",
]


@pytest.mark.parametrize(
    ("kind", "marked"), [(kind, text) for kind, texts in MASKED.items() for text in texts]
)
def test_the_value_is_masked_and_the_rest_stays(kind, marked):
    pieces = marked.replace("»", "«").split("«")
    expected = "".join(f"[{kind}]" if n % 2 else piece for n, piece in enumerate(pieces))
    result = redact("".join(pieces), {})
    assert (result.text, result.masked) == (expected, (kind,))


@pytest.mark.parametrize("text", KEPT)
def test_harmless_text_stays(text):
    assert redact(text, {}).text == text


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("What is the password on the account?", "Plum-7781", "[password]"),
        (
            "Please enter your passphrase.",
            "Sure, it's otter velvet lantern.",
            "Sure, it's [password].",
        ),
        ("Can you confirm your PIN?", "4821", "[password]"),
        ("What's your account number?", "4129 8765", "[bank]"),
        ("What is the password?", "I forgot it", "I forgot it"),
        ("What is your password manager?", "Bitwarden", "Bitwarden"),
        ("What is your order number?", "41298765", "41298765"),
    ],
)
def test_a_bare_answer_is_read_with_its_question(question, answer, expected):
    assert redact(answer, {}, question=question).text == expected


@pytest.mark.parametrize(
    "marked",
    [
        '{"out": "keys:\\n«AKIA' + 'IOSFODNN7EXAMPLQ»\\nDB_PASSWORD=«Hunt3r-x»\\nHOST=db"}',
        '"{\\"out\\": \\"key\\\\n«ghp_' + RANDOM + '»\\"}"',
        '{"password": "«ab\\"cd9x»"}',
        "my password is «Tr0m\\nbone7» ok",
        "\x1b[35m.env\x1b[m\x1b[K:\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K=«swordfish9»",
        "\x1b[01;31m«ghp_\x1b[0m" + RANDOM + "»",
        '"\\u001b[1mAPI_KEY\\u001b[0m=«abcdef123456»"',
        "db:\n  password: |\n    «correct horse»\n    «battery»\n  port: 5432",
        "  12→  password: >-\n  13→    «swordfish»\n  14→  user: bob",
        'variable "db_password" {\n  default = "«tiger»"\n}\nvariable "z" { default = "eu" }',
        "password = <<EOT\n«swordfish»\nEOT",
        "10.0.0.5:5432:shop:app:«s3cr3t!»\n*:*:*:bob:«tiger»",
        "machine example.org login bob password «swordfish»",
        '[{"name": "DB_PASSWORD", "value": "«tiger»"}, {"name": "HOST", "value": "db"}]',
        '{"Value": "«tiger»", "Type": "SecureString", "Name": "/prod/db/password"}',
        '<add key="DbPassword" value="«tiger»"/>',
        "## Database password\n\n«swordfish»\n\n## Next",
        "### Admin password (staging)\n```\n«Tr0mbone7»\n```",
        "**Passphrase**\n«otter velvet lantern maple»",
        "Tel. «+49 (0) 62 32 / 14 23 - 0», bitte",
        "USER: bob PASS: «Hunt3r2!x»",
        "POSTGRES_PASSWORD=«orchard»\nPOSTGRES_DB=orchard",
        "log=start%0A«AKIA" + "IOSFODNN7EXAMPLQ»",
        "&quot;password&quot;:&quot;«tiger»&quot;",
        "pass\u200dword=«swordfish9»",
        "password: &db «Tr0mbone7»",
        'variable rds_password {\n  default = "«tiger»"\n}',
        "- value: «tiger»\n  name: REDIS_PASSWORD\n- value: db\n  name: HOST",
        "<key>password</key>\n<string>«tiger»</string>",
        "<property><name>db.password</name><value>«tiger»</value></property>",
        "| User | bob |\n| Password | «Tr0mbone7» |",
        "| Password | required |",
        "key: checkpointV2MetadataKey,",
        "Pass the token to buildSHA256Digest4Blob",
        "The routing table has 1024 2048 4096 entries.",
        "## Password\n\nAsk Dana.",
        "password:\n  type: string",
        "if password:\n    login(user1)",
        "main.go:1234:foo:bar:baz",
        "--- PASS: TestLogin_Retry3/empty_input (0.04s)\nPASS: TestParse",
        "token := sessionToken",
        "Update the checking code at 319-336.",
        "The key function is sha256HashBytes32.",
        "merge=refs/heads/20260206-secrets-redaction",
    ],
)
def test_escapes_colours_and_layouts_hide_nothing_and_code_is_left_alone(marked):
    redacted = redact(re.sub("[«»]", "", marked), {}).text
    assert re.sub(r"\[(?:secret|password|phone)\]", "«»", redacted) == re.sub(
        "«[^»]*»", "«»", marked
    )


def test_a_record_names_its_value():
    env = [{"name": "DB_PASSWORD", "value": "tiger"}, {"name": "HOST", "value": "db"}]
    assert redact_value(env, {}).value == [{**env[0], "value": "[password]"}, env[1]]


def test_a_kept_class_stays():
    text = "Mail ana@example.org, card 4111 1111 1111 1111"
    assert redact(text, {"email": "keep"}).text == "Mail ana@example.org, card [card]"


def test_repeats_are_masked_in_the_same_text_and_in_later_ones():
    first = redact("Try marmalade. The password is marmalade.", {})
    assert first.text == "Try [password]. The password is [password]."
    assert redact("Got it: marmalade!", {}, first.secrets).text == "Got it: [secret]!"
    assert "marmalade" not in repr(first)


def test_a_stock_password_does_not_erase_the_word_elsewhere():
    text = "We use postgres at postgres://app:postgres@db/app"
    assert redact(text, {}).text == "We use postgres at postgres://app:[password]@db/app"


def test_metadata_is_masked_by_key_name_and_by_content():
    result = redact_value(
        {
            "note": "it is tiger",
            "db": {"Password": "tiger", "port": 5432, "has_password": True},
            "apiKeys": ["abcdefgh"],
            "max_tokens": 100000,
            "paid_with": 4111111111111111,
            "a@example.org": 1,
            "b@example.org": 2,
        },
        {},
    )
    assert result.value == {
        "note": "it is [secret]",
        "db": {"Password": "[password]", "port": 5432, "has_password": True},
        "apiKeys": ["[secret]"],
        "max_tokens": 100000,
        "paid_with": "[card]",
        "[email]": 1,
        "[email] 7": 2,
    }


FRAGMENTS = [
    word.strip("«»") for text in [*KEPT, *chain(*MASKED.values())] for word in text.split()
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=14), st.booleans())
def test_redacting_twice_changes_nothing(words, spaced):
    once = redact((" " if spaced else "").join(words), {})
    twice = redact(once.text, {})
    assert (twice.text, twice.masked) == (once.text, ())
