"""The files of static/ that make up each stylesheet and script, in order. The scripts in a list share one scope."""


def _scripts(folder: str, names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}.js" for name in names.split())


FRAGMENT_STYLES = ("rows.css", "cards.css", "net.css", "text.css")
PAGE_STYLES = (*FRAGMENT_STYLES, "page.css", "verdict.css", "changes.css")
SERVED_STYLES = (*PAGE_STYLES, "live.css")

FRAGMENT_SCRIPTS = _scripts("rows", "dom scheme switches times links clipping copy morph put start")
# What every document of ours has. The scripts that follow these run once it is parsed.
DOCUMENT_SCRIPTS = (*FRAGMENT_SCRIPTS, *_scripts("page", "theme parsed"))
_SESSION_SCRIPTS = (
    *DOCUMENT_SCRIPTS,
    *_scripts("page", "packs cards places keys moves filters words search viewer changes tracing outline print"),
)
EXPORTED_SCRIPTS = (*_SESSION_SCRIPTS, *_scripts("page", "stored start"))
SERVED_SCRIPTS = (*_SESSION_SCRIPTS, "live.js", *_scripts("page", "updates connection start"))
