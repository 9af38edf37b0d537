"""What variables hold while a program is followed.

Numbers, strings, `None`, ranges, slices and tuples are themselves. What is not known is an
`Unknown`, mostly a `UnknownValue`. Everything else is a `Value`.
"""
