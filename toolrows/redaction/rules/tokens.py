"""Keys and tokens that their issuers mark with a prefix. They need no name beside them."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import GLUE, Rule, line_before
from toolrows.redaction.spans import Span

# Each prefix, and what follows it.
_FORMS = {
    r"sk-(?:ant|proj|or|svcacct|admin)-": r"[\w-]{8,}",
    r"gl(?:pat|rt|dt|ft|ptt|cbt|soat|oas)-": r"[\w-]{18,}",
    r"sk-|GOCSPX-|xai-|pplx-|tvly-|pypi-Ag|tskey-|AGE-SECRET-KEY-|NRAK-": r"[\w-]{18,}",
    r"[sr]k_(?:live|test|prod)_|whsec_|x(?:ox[abceprs]|app)-": r"[\w-]{10,}",
    r"gh[pousr]_|github_pat_|dckr_pat_|sb_secret_|lsv2_|pcsk_|glsa_|figd_|ATATT3|sq0(?:atp|csp)-|PMAK-": r"[\w=-]{20,}",
    r"(?:npm|hf|gsk|ntn|lin_api|do[opr]_v1|shp(?:at|ss|ca|pa)|r8|sbp|nfp|rnd|rubygems)_": r"[A-Za-z0-9]{28,}",
    r"(?:vc[pkia]|cf[ua]t|napi|phx|bkua|rpa|jina|tgp_v1|wandb_v1|CCIPAT|fm2)_|nvapi-|csk-|ctx7sk-|pul-": r"[\w-]{32,}",
    r"AQ\.A|ATCTT3|sl\.u\.": r"[\w=-]{36,}",
    r"ABSK|bedrock-api-key-": r"[A-Za-z0-9+/]{40,}=*",
    r"sk_|fc-": r"[a-f0-9]{32,}",
    r"A[KS]IA": r"[A-Z0-9]{16,}\b",
    r"AIza|hv[sbr]\.|dp\.(?:pt|st|sa|ct)\.|xkeysib-|pscale_(?:tkn|pw)_": r"[\w.-]{23,}[\w-]",
    r"ya29\.|1//0": r"[\w.-]{20,}[\w-]",
    r"dapi": r"[a-f0-9]{32,}",
    r"sntry[su]_|glc_|ops_ey": r"[\w+/=]{30,}",
    r"SG\.": r"[\w-]{16,}\.[\w-]{20,}",
    r"eyJ": r"[\w-]{8,}\.(?:ey[\w-]{8,}(?:\.[\w-]+)?|[\w-]*(?:\.[\w-]{8,}){3})",
}
_TOKEN = Pattern("|".join(f"(?:{prefix}){rest}" for prefix, rest in _FORMS.items()))
_BREAK = Pattern(rf"(?:[^A-Za-z0-9]|{GLUE}|^)\Z")
# A branch, a CSS class, a model or a function.
_SLUG = Pattern(
    r"(?!sk-ant-|sk-proj-)(?:c?sk-|xai-|pplx-|pul-|napi_|phx_|jina_|rpa_|vc._)[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)+"
)
_TELEGRAM = Pattern(r":AA[\w-]{30,}")
_BOT_ID = Pattern(r"\d{8,10}\Z")


def _token(text: str, position: int) -> Iterator[Span]:
    if _BREAK.search(text[max(position - 12, 0) : position]) and (found := _TOKEN.match(text, position)):
        is_slug = _SLUG.fullmatch(found[0]) and not values.looks_random(found[0])
        if not is_slug and not values.is_stand_in(found[0]):
            yield Span(*found.span())


def _telegram(text: str, position: int) -> Iterator[Span]:
    """The bot's number is part of its token."""
    found = _TELEGRAM.match(text, position)
    bot = _BOT_ID.search(line_before(text, position))
    if found and bot:
        yield Span(position - len(bot[0]), found.end())


RULES = (Rule(rf"(?:{'|'.join(_FORMS)})[\w-]{{8}}", _token, starts_word=True), Rule(r":AA[\w-]{8}", _telegram))
