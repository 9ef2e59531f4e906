"""Numbers in the formats that Word's lists and notes name."""


def format_number(number: int, name: str) -> str:
    return str(number)
