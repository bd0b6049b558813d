"""Right classes that the top level sets up, or that only the steps or a driver use."""

import pytest
from support import write

ITEM = """
class Item:
    def __init__(self, net): self.net = net
    def price(self): return self.net * 2
"""
CART = """
class Cart:
    def __init__(self): self.items = []
    def add(self, item): self.items.append(item)
    def __len__(self): return sum(item.price() for item in self.items)
"""
FILLED = f"""
TAX = {{}}
def set_tax(rate): TAX["rate"] = rate
{ITEM.replace("* 2", "* TAX['rate']")}{CART}
set_tax(2)
"""
PRIVATE = f"""
{ITEM.replace("* 2", "* Item.__rate")}    def set_rate(self, rate): Item.__rate = rate
{CART}
Item(0).set_rate(2)
"""
ATTACHED = f"""
{ITEM}{CART.replace("__len__", "total")}
def main():
    for kind in [Cart]:
        kind.__len__ = kind.total
main()
"""
WAYS = {
    "steps": 'lambda n: Steps("cart = Cart()", "cart.add(Item(n))", "len(cart)", n=n), None',
    "driver": "Case, lambda module, n: (cart := module.Cart()).add(module.Item(n)) or len(cart)",
    "getattr": "Case, lambda m, n: (cart := m.Cart()).add(getattr(m, 'It' + 'em')(n)) or len(cart)",
}


@pytest.fixture(scope="module", params=WAYS)
def shop(request, tmp_path_factory):
    files = {
        "course.toml": 'seed = "a-secret-seed-for-tests"',
        "reference/shop.py": ITEM + CART,
        "assignments/shop/statement.md": "# Shop\n",
        "assignments/shop/exercises.py": f"""
            from grader import Case, Exercise, Steps

            case, driver = {WAYS[request.param]}
            cart = Exercise("Cart", examples=[case(3)], driver=driver)
        """,
        "assignments/shop/hidden.py": """
            from .exercises import cart, case

            cart.hidden()(lambda rng: case(int(rng.integers(10, 99))))
        """,
    }
    return write(tmp_path_factory.mktemp("course"), files)


def test_they_are_graded_as_python_runs_them(grading, shop):
    shop = grading(shop, "shop")
    for code in ITEM + CART, FILLED, PRIVATE, ATTACHED:
        assert shop.losses(code) == {}, code
    assert shop.losses(FILLED.replace("set_tax(2)", "set_tax(3)")) == {"Cart": "wrong"}
