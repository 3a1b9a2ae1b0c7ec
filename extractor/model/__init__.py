"""The records that all other parts share: facts, findings, the receipt, languages and limits."""
