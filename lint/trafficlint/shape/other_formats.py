"""What to tell someone who writes a field by its name in another of Google's formats."""

from trafficlint.wording import snake_case

# By queue.yaml's.
_API_NAMES = {
    "rate": "rateLimits.maxDispatchesPerSecond",
    "bucket_size": "rateLimits.maxBurstSize",
    "max_concurrent_requests": "rateLimits.maxConcurrentDispatches",
    "target": "appEngineRoutingOverride",
    "retry_parameters": "retryConfig",
    "retry_parameters.task_retry_limit": "retryConfig.maxAttempts",
    "retry_parameters.task_age_limit": "retryConfig.maxRetryDuration",
    "retry_parameters.min_backoff_seconds": "retryConfig.minBackoff",
    "retry_parameters.max_backoff_seconds": "retryConfig.maxBackoff",
}


def _last_key(path: str) -> str:
    return snake_case(path.rpartition(".")[2])


def _from_url_map(renamed: dict[str, str], missing: str) -> dict[str, str]:
    """The hints for a kind of route."""
    renamed = {
        "hostRules": "hostnames",
        "hosts": "hostnames",
        "routeRules": "rules",
        "pathRules": "rules",
        "pathMatchers": "rules",
        "matchRules": "matches",
        "paths": "matches",
        "routeAction": "action",
        "headerMatches": "headers",
        "service": "action.destinations",
        "backendService": "serviceName",
        "weightedBackendServices": "destinations",
        "maxStreamDuration": "timeout",
        **renamed,
    }
    missing += " metadataFilters pathTemplateMatch pathTemplateRewrite regexRewrite tests"
    hints = {key: f"that is a URL map's name; here it is `{ours}`" for key, ours in renamed.items()}
    hints |= dict.fromkeys(
        missing.split(), "that is a URL map's field; this route has no such thing"
    )
    hints |= dict.fromkeys(
        ("defaultService", "defaultRouteAction", "defaultUrlRedirect"),
        "a route has no default; end `rules` with one that has no `matches`",
    )
    hints["priority"] = "that is a URL map's field; here rules are tried in the order of the list"
    return {snake_case(key): hint for key, hint in hints.items()}


# By schema, and then by the key in snake case.
HINTS = {
    "grpc-route": _from_url_map(
        {
            **dict.fromkeys(("prefixMatch", "fullPathMatch"), "method"),
            "headerName": "key",
            "exactMatch": "value",
            "regexMatch": "type: REGULAR_EXPRESSION",
            "ignoreCase": "caseSensitive: false",
        },
        "invertMatch rangeMatch presentMatch suffixMatch queryParameterMatches perTryTimeout "
        "urlRedirect urlRewrite corsPolicy headerAction requestMirrorPolicy",
    ),
    "http-route": _from_url_map(
        {
            "headerName": "header",
            "queryParameterMatches": "queryParameters",
            "rangeStart": "start",
            "rangeEnd": "end",
            "urlRedirect": "action.redirect",
            "prefixRedirect": "prefixRewrite",
            "redirectResponseCode": "responseCode",
            "headerAction": "action.requestHeaderModifier",
            "requestHeadersToAdd": "set",
            "requestHeadersToRemove": "remove",
        },
        "customErrorResponsePolicy cachePolicy",
    ),
    "queue": {
        _last_key(ours): f"that is queue.yaml's name; in the API it is `{api}`"
        for ours, api in _API_NAMES.items()
    },
    "queue-yaml": {
        _last_key(api): f"that is the API's name; in queue.yaml it is `{ours}`"
        for ours, api in _API_NAMES.items()
    }
    | {
        "rate_limits": "that is the API's name; in queue.yaml, set `rate`, `bucket_size` and "
        "`max_concurrent_requests` on the queue itself",
        "max_attempts": "that is the API's name; in queue.yaml it is "
        "`retry_parameters.task_retry_limit`, which counts retries and so is one less",
        "application": "delete it, and give the project to gcloud with --project",
    },
}
