"""Settings: arguments first, then WINNOWED_* variables, then a TOML file."""

import os
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path, user_config_path, user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from winnowed.domain.drift import DriftConfig
from winnowed.domain.zones import zone_named
from winnowed.errors import ConfigError, InputError

ENCODER_BASE = "intfloat/e5-small-v2"
OWN_ENCODER = "winnowed-e5-1"
"""Our student of the base. Stores record this name, so new weights need a new one."""
DEFAULT_ENCODER = OWN_ENCODER
FORMER_ENCODERS: tuple[str, ...] = (ENCODER_BASE,)
"""The defaults of earlier releases. A store is converted from one, unless its user chose it."""
DEFAULT_JUDGE_BASE = "cross-encoder/nli-deberta-v3-xsmall"
POLYGLOT_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GATE_THRESHOLDS = {"general": 0.40, "noisy": 0.55, "research": 0.35}

SensitiveClass = Literal["secret", "password", "card", "bank", "government", "email", "phone"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WINNOWED_",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
    )

    store: str = Field(
        default_factory=lambda: str(user_data_path("winnowed")),
        description="A folder, a Postgres URL or a server's URL.",
    )
    api_key: SecretStr | None = Field(None, description="The key for a server.")
    timeout: float = Field(60, gt=0, description="Seconds to wait for a server or a locked store.")
    owner_names: tuple[str, ...] = Field(
        (), description="Speaker names that are the user, beside the user id."
    )

    timezone: str | None = Field(
        None,
        description="The user's: `Europe/Lisbon`, `+01:00` or `local`. Unset: `local` for the "
        "command, MCP and hooks, and UTC for the SDK and `serve`.",
    )

    encoder: str | None = Field(
        None, description=f"A model name or folder. Unset: the store's, or `{DEFAULT_ENCODER}`."
    )
    encoder_base: str = Field(
        ENCODER_BASE, description="A folder with this model, if it cannot be downloaded."
    )
    judge_base: str = Field(
        DEFAULT_JUDGE_BASE, description="A folder with this model, if it cannot be downloaded."
    )
    multilingual: Literal["on_demand", "ahead", "never"] = Field(
        "on_demand", description="When the model for other languages is fetched."
    )
    multilingual_base: str = Field(
        POLYGLOT_BASE, description="A folder with this model, if it cannot be downloaded."
    )
    wait_for_multilingual: bool | None = Field(
        None,
        description="Whether a call waits while that model is fetched. Unset: the SDK and the "
        "command do, and MCP, hooks and `serve` do not.",
    )
    reranker: str = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2", description='The model for `effort="high"`.'
    )
    model_cache: Path = Field(
        default_factory=lambda: user_cache_path("winnowed"),
        description="Where converted models are kept.",
    )
    threads: int | None = Field(
        None, ge=1, description="Threads for models. Unset: one a core, up to eight."
    )

    profile: Literal["general", "noisy", "research"] = Field(
        "general", description="How strict the gate is, and how readily memories merge."
    )
    gate_threshold: float | None = Field(
        None, ge=0, le=1, description="Overrides the profile's threshold."
    )
    conflicts: Literal["default", "flag_for_review", "auto_supersede"] = Field(
        "default", description="What happens when a statement disagrees with a memory."
    )
    redaction: dict[SensitiveClass, Literal["mask", "keep"]] = Field(
        default_factory=dict, description="Overrides the policy for a class of sensitive data."
    )
    trace_key: SecretStr | None = Field(
        None,
        description="Lets machines that share a store tell each other's masked values. "
        "Unset: a random key, kept on this machine.",
    )
    keep_messages: bool = Field(True, description="Keep redacted messages as searchable evidence.")
    message_days: int | None = Field(
        None, ge=1, description="Days after which `consolidate` erases a message."
    )
    share_personal: bool = Field(
        False, description="Personal memories follow the user instead of staying in the project."
    )
    background: bool = Field(True, description="Work queued jobs on a thread of this process.")

    fusion: Literal["learned", "rrf"] = Field("learned", description="How retrievers are combined.")
    index_entries: int = Field(
        2_000_000, ge=1, description="Entries held in memory, over all users."
    )
    snapshot_entries: int = Field(
        20_000, ge=0, description="New entries after which a user's index is saved. 0: never."
    )

    llm: str | None = Field(None, description="`openai:MODEL` or `anthropic:MODEL`.")
    llm_url: str | None = Field(None, description="The base URL of an OpenAI-compatible server.")
    llm_api_key: SecretStr | None = Field(None, description="Unset: the provider's own variable.")
    llm_reads: Literal["all", "unsure"] = Field(
        "all", description="All that is not surely junk, or only what the local models doubt."
    )
    llm_large: str | None = Field(
        None, description="In research, the model for turns that gave no statement."
    )
    llm_timeout: float = Field(60, gt=0, description="Seconds to wait for one reply.")
    llm_max_tokens: int | None = Field(
        None, gt=0, description="The most tokens in one reply. Unset: as the server allows."
    )
    llm_retries: int = Field(2, ge=0, le=10, description="Further tries after a failed reply.")
    batch_max_chars: int = Field(12_000, ge=200, description="Conversation text in one prompt.")
    session_context_max_facts: int = Field(30, ge=0, description="Stored facts in one prompt.")

    drift: DriftConfig = Field(
        default_factory=DriftConfig, description="Windows, significance and thresholds of drift."
    )
    notes: Path | None = Field(None, description="A folder that mirrors the brain as Markdown.")
    notes_git: bool = Field(False, description="Commit each batch of note changes.")

    @field_validator("timezone")
    @classmethod
    def _name_zone(cls, name: str | None) -> str | None:
        if name == "local":
            return _local_zone()
        try:
            zone_named(name)
        except InputError as error:
            raise ValueError(str(error).rstrip(".")) from None
        return name

    @property
    def threshold(self) -> float:
        return GATE_THRESHOLDS[self.profile] if self.gate_threshold is None else self.gate_threshold

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _read_config_file())


def _local_zone() -> str:
    """This machine's zone by name, which a server can be told; failing that, its offset now."""
    now = datetime.now().astimezone()
    place = os.environ.get("TZ", "").lstrip(":") or os.path.realpath("/etc/localtime")
    name = place.rpartition("zoneinfo/")[2]
    try:
        is_right = now.astimezone(zone_named(name)).utcoffset() == now.utcoffset()
    except InputError:
        is_right = False
    return name if is_right else f"{now:%z}"


def users_zone() -> str:
    """For a program that runs where its user is."""
    return load_settings().timezone or "local"


def waits_when_serving() -> bool:
    """A program that answers others does not hold them up for a download, unless it is set to."""
    return bool(load_settings().wait_for_multilingual)


def config_path() -> Path:
    # Never the working directory: a cloned repository must not be able to redirect the LLM.
    return Path(os.environ.get("WINNOWED_CONFIG") or user_config_path("winnowed") / "config.toml")


def _read_config_file() -> dict[str, Any]:
    path = config_path()
    if not path.exists() and not os.environ.get("WINNOWED_CONFIG"):
        return {}
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ConfigError(f"Cannot read the settings in {path}: {error}.") from error


def load_settings(**arguments: Any) -> Settings:
    try:
        return Settings(**arguments)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"]))
        unknown = problem["type"] == "extra_forbidden"
        cause = "there is no such setting" if unknown else problem["msg"]
        raise ConfigError(
            f"Bad setting {name!r}: {cause}. Check the arguments, the WINNOWED_* variables "
            f"and {config_path()}."
        ) from error
    except SettingsError as error:
        raise ConfigError(f"Bad WINNOWED_* variable: {error}. Write it as JSON.") from error
