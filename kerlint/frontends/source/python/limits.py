"""How far a program is followed. Counted in steps, not seconds, so that runs repeat."""

FILE_STEPS = 1_000_000  # expressions, statements and layer calls for one file, in all
ENTRY_STEPS = 150_000  # for one function that nobody calls
BUILDING_LOOP_STEPS = 300_000  # unrolling one loop whose rounds call layers
PLAIN_LOOP_STEPS = 2_000  # unrolling any other loop
MODEL_STEPS = 200  # charged for each model and each run, which the rules will have to read
CALL_DEPTH = 60
RECURSION_DEPTH = 12  # calls of one function inside itself
OPEN_CONDITIONS = 1_000  # unknown conditions inside one another
ALTERNATIVES = 6  # objects that one variable may stand for

INT_BITS = 256
STRING_LENGTH = 10_000
ITEMS = 20_000  # in a list or tuple, nested ones included


class Exhausted(Exception):
    """The steps are used up."""
