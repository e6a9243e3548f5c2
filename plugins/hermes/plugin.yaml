name: compartment
version: 0.2.0
description: Long-term memory from an encrypted local vault, kept apart for each chat.
