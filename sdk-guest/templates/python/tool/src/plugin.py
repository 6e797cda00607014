from typing import Annotated

from tenter import tool


# The name is that of a [[tool]] in plugin.toml. The model reads the docstring and the annotations, and the
# host checks the input against them.
@tool("count_words")
def count_words(text: Annotated[str, "The text whose words to count."]) -> dict[str, int]:
    """Counts the words in a text."""
    return {"words": len(text.split())}
