"""`rowcall serve`.

Each message passes the `door`, and a request by `http` comes there through the `desk`. `closing` and the
`journal` see that neither a stop nor a crash leaves anybody waiting.
"""
