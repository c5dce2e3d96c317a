"""What a message means, on any platform.

`syntax` tells a command from a question, and `dispatch` hands the `turn` to the module that does it. A `card`
is what is kept of an answer, for its buttons and the commands that follow it.
"""
