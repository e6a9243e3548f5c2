"""The frame around whatever a hook puts before a model. The daemon writes it, and captures leave it out."""

TAG = "compartment-memory"
ITEM = "- [memory {id}, {day}] {text}"
# Every line of a frame matches, even one that was copied out alone or indented.
ANY_LINE = rf'</?{TAG}>|\[memory [0-9a-f]{{12}}, \d{{4}}-\d\d-\d\d\] |^\s*\{{"systemMessage":'
