//! What the macros accept, and how they refuse the rest. The cases are in `tests/`.
