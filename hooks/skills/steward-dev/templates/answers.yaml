# Each answer cites entry ids, symbols (path#Class#method), or both.
# Where nothing applies, any but the first may be `none: <why>` instead.
touches:       # Which entities and modules does the task touch?
  answer: Refund gains a partial amount, and the billing module issues it.
  entries: [entity-refund, module-billing-module]
definitions:   # Do their definitions match the code?
  answer: They match; amount is a decimal in both.
  entries: [entity-refund]
  symbols: [src/refund.py#Refund]
decisions:     # Which decisions constrain it?
  answer: A refund is possible only within 14 days.
  entries: [decision-0001]
terms:         # Which glossary terms should name things?
  none: The glossary has no term for a part of a refund yet.
