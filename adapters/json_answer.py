"""An answer as one line of JSON."""

import json

from adapters.values import as_json
from agent.answer import Answer


def json_line(answer: Answer) -> str:
    fields = {
        "status": answer.status,
        "route": answer.route,
        "text": answer.text,
        "reading": answer.reading,
        "sql": answer.sql,
        "columns": answer.result.columns,
        "rows": as_json(answer.result.rows),
        "truncated": answer.result.truncated,
        "choices": answer.choices,
        "model_calls": answer.model_calls,
        "ms": round(answer.ms, 1),
    }
    return json.dumps(fields, allow_nan=False)
