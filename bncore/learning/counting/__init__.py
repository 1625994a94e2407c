"""The counting kernel under every score, independence test and fit.

A search asks for the counts of some columns' configurations against every other column at once.
With few configurations, each is an AND of bit sets over the rows, tallied by a population count.
With many, one pass over the distinct rows adds each to its configuration's counts.
Costs are rough nanoseconds; they only choose between ways that give the same result.
"""
