"""What the interpreter knows of a value must be what Python computes, and no more."""

from textwrap import dedent

import pytest

from kerlint.model.unknown import Unknown
from tests.support import facts_of


def known_n(program):
    """The variable `n`, as a layer would get it."""
    source = dedent(program) + "\nkeras.Sequential([keras.Input((1,)), keras.layers.Dense(n)])"
    return facts_of("import keras\n" + source).graphs[-1].outputs[0].shape[-1]


@pytest.mark.parametrize(
    "program",
    [
        "n = max(2**5 // 3, abs(-4)) % 7 + round(2.6) + int('12') + len('abc'.split('b'))",
        "a, (b, *c), d = 1, [2, 3, 4], 5\nn = a + b + sum(c) + d",
        "n = sum(i * j for i in range(4) for j in (1, 2) if i != j)",
        "t = {k: v for k, v in zip('ab', (3, 4))}\nt.update(c=5)\nn = t.pop('a') + len(t)",
        "a = [1]\nb = a\nb += [2, 3]\nb.insert(0, 7)\nn = a[0] + a[-1] + a.index(2)",
        "n = 0\nfor i in range(9):\n  if i == 2: continue\n  if i > 4: break\n  n += i",
        "n = 100\nwhile n > 20:\n  n //= 2",
        "def f(a, b=2, *c, d=4, **e): return a + b + len(c) + d + len(e)\nn = f(1, *[5, 6], x=0)",
        "def f():\n  k = 1\n  def g():\n    nonlocal k\n    k += 4\n  g()\n  return k\nn = f()",
        "n = 1\ndef f():\n  global n\n  n = 8\nf()",
        "def g():\n  for i in (1, 2):\n    yield i\n  yield 9\nn = list(g())[2]",
        "n = None or 0 or (3 and 6)",
        "n = 5 if isinstance([], (tuple, list)) and 'a' in {'a', 'b'} else 2",
        "match 'big':\n  case 'small': n = 1\n  case 'big' | 'huge': n = 7\n  case _: n = 2",
        "try:\n  raise ValueError\nexcept ValueError:\n  n = 3\nfinally:\n  n += 1",
        "import collections\nP = collections.namedtuple('P', 'x y')\nn = P(1, y=6).y + P(2, 3)[0]",
        "import copy\na = {'k': [1]}\nb = copy.deepcopy(a)\nb['k'].append(2)\nn = len(a['k'])",
        """
        class A:
            size = 2
            def grow(self): return self.size
            @classmethod
            def make(cls): return cls()
        class B(A):
            def grow(self): return super().grow() * 3
        class C(A):
            def grow(self): return super().grow() + 1
        class D(B, C):
            size = 4
        n = D.make().grow() + getattr(D(), 'absent', 10)
        """,
        "def twice(f): return lambda x: f(f(x))\n@twice\ndef inc(x): return x + 1\nn = inc(1)",
        "rows = []\nfor i in range(5000):\n  rows.append(i)\n  rows.append(0)\nn = len(rows)",
    ],
)
def test_known_values_are_pythons(program):
    names = {}
    exec(dedent(program), names)
    assert known_n(program) == names["n"]


@pytest.mark.parametrize(
    "program",
    [
        "n = 1\nif unknown: n = 2",
        "n = 1\nfor _ in unknown: n += 1",
        "n = 1\nfor _ in range(10**6): n += 1",
        "n = 1\nfor i in range(5):\n  if unknown: break\n  n += 1",
        "n = 1\nfor i in range(5):\n  if unknown: continue\n  n += 1",
        "n = 1\ntry: n = 2; read()\nexcept OSError: n = 3",
        "def f():\n  if unknown: return 1\n  return 2\nn = f()",
        "def f():\n  for x in unknown:\n    if x: return 1\n  return 2\nn = f()",
        "sizes = [1]\nchange(sizes)\nn = sizes[0]",
        "sizes = [1]\nif unknown: sizes.append(2)\nn = len(sizes)",
        "table = {'n': 1}\ntable.update(read())\nn = table['n']",
        "table = {}\nif unknown: table['n'] = 2\nn = table.get('n', 1)",
        "class C: n = 1\nc = C()\nif unknown: c.n = 2\nn = c.n",
        "class C: n = 1\nc = C()\nchange(c)\nn = c.n",
        "class C: n = 1\nc = C()\nc.__dict__.update(read())\nn = c.n",
        "class C: n = 1\nc = C()\nfor k, v in read(): setattr(c, k, v)\nn = c.n",
        "class C: n = 1\nfor k, v in read(): setattr(C, k, v)\nn = C.n",
        "n = 1\nexec(open('settings.py').read())",
        "n = 1\nglobals().update(read())",
        "n = 1\nfrom local_settings import *",
        "import gin\n@gin.configurable\ndef f(n=1): return n\nn = f()",
        "def f(n=1): return n\nn = f(**read())",
        "import os\nn = int(os.environ.get('N', 1))",
    ],
)
def test_what_may_vary_is_unknown(program):
    assert isinstance(known_n(program), Unknown)


@pytest.mark.parametrize(
    "program",
    [
        "if unknown: n = 4\nelse: n = 2 + 2",
        "n = 4\nif unknown:\n  n = 9\n  raise ValueError",
        "a = [4]\nif unknown: a[0] = 9; n = 4\nelse: n = a[0]",
        "def f():\n  k = 4\n  if unknown:\n    k = 9\n    return 4\n  return k\nn = f()",
        "sizes = [4]\nprint(sizes)\nimport json\njson.dumps(sizes)\nn = sizes[0]",
        "start = read()\nn = len(unknown[start : start + 4])",
    ],
)
def test_what_holds_either_way_is_known(program):
    assert known_n(program) == 4
