"""Reading text: terms, passages and the parser."""
