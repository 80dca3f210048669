"""Forms that define our resources and that no dialect reads. They are named, and not checked."""

from trafficlint.source import JSON, YAML, Syntax

_C_LIKE = Syntax("code", comments=(("//", ""), ("/*", "*/")))
_MARKUP = Syntax("markup", comments=(("<!--", "-->"),))
# Only a folder's check opens these, besides the files that dialects read.
OTHER_FILES = {
    **dict.fromkeys(".js .mjs .cjs .ts .mts .go .java .kt .cs .php .groovy".split(), _C_LIKE),
    **dict.fromkeys(".py .rb .rake .ps1 .psm1 .bat .cmd .zsh .fish .hcl".split(), YAML),
    **dict.fromkeys(".tpl .tmpl .tftpl .template .j2 .jinja .erb .gotmpl".split(), YAML),
    ".ipynb": JSON,
    **dict.fromkeys((".jsonc", ".json5"), _C_LIKE),
    ".txt": YAML,
    **dict.fromkeys((".md", ".markdown", ".xml"), _MARKUP),
}
# Each form has one of these words, so that other files never pay for the table of forms.
FORM_HINT = (
    r"gcloud|Ingress|[gG]ateway|HTTPRoute|\.gcp[.:_]|gcp[-_:]|compute\.(?:v1|beta|alpha)\.|(?i:pulumi)"
    r"|ingress[._](?:class|global|regional)|GRPCRoute"
    r"|cdktf|firebase|lb-|cloud[-_]tasks|google_|backend(?:Service|Bucket)s/|pathMatcher"
    r"|loadBalancingScheme|create_queue|[cC]reateQueue|queue[-:]"
    r"|: (?:Compute[UB]|CloudTasks|NetworkServices)"
    r"|Dispatches|/queues/|compute#|Groups/|expected(?:OutputUrl|Redirect)"
)
