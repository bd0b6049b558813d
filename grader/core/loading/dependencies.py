"""Which statements a name needs, and whether any other statement could change what it does."""

import ast
import builtins
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from inspect import CO_OPTIMIZED
from types import CodeType

from grader.core.loading.names import code_objects, mentions, operands
from grader.core.loading.statements import Statement

# Calling into these leaves nothing behind, save through the names below. The global generators
# are seeded anew for each batch of cases.
_STATELESS = {
    *("bisect", "cmath", "collections", "copy", "fractions", "functools", "heapq", "itertools"),
    *("math", "numbers", "numpy", "operator", "random", "re", "statistics", "string", "typing"),
    *("abc", "dataclasses"),
}
READS_ANNOTATIONS = (
    *("__annotations__", "get_annotations", "get_type_hints", "signature"),
    *("dataclass", "fields"),
)
"""Only the literal modes evaluate annotations, so code that reads them may need one of those."""
# A function that mentions one of these may depend on more than its arguments and its globals.
_LOOKS_OUTSIDE = {
    *("open", "load", "loadtxt", "genfromtxt", "fromfile", "memmap", "input"),
    *("__name__", "__file__", "__doc__", "__import__", "getattr", "hasattr"),
    *("__new__", "__init_subclass__", "__subclasses__", *READS_ANNOTATIONS),
}
# A file that mentions one of these may change any function.
_REACHES_FAR = {
    *("globals", "locals", "vars", "exec", "eval", "setattr", "delattr", "modules", "builtins"),
    *("__builtins__", "__dict__", "__globals__", "__defaults__", "__kwdefaults__", "__code__"),
    *("setrecursionlimit", "set_int_max_str_digits", "seterr", "set_printoptions"),
    *("simplefilter", "filterwarnings", "patch", "set_bit_generator"),
}
# Without a seed, these draw on entropy that the top level may have used before.
_GENERATORS = {
    *("default_rng", "RandomState", "SeedSequence"),
    *("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"),
}
_CONSTANT = (ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.UnaryOp, ast.BinOp)
# These decorators keep nothing, and give no method the class in place of an instance.
_PLAIN = {"property", "setter", "staticmethod", "abstractmethod", "total_ordering"}
_IN_EVERY_CLASS = {"__name__", "__doc__", "__annotations__"}


class Dependencies:
    def __init__(self, statements: Collection[Statement]) -> None:
        self._statements = statements
        self._writers: dict[str, list[Statement]] = {}
        for statement in statements:
            for name in statement.writes:
                self._writers.setdefault(name, []).append(statement)

    def reach(
        self,
        wanted: Iterable[str],
        origins: Mapping[str, Statement] | None = None,
        without: Iterable[str] = (),
    ) -> tuple[set[Statement], set[str]]:
        """The statements that the wanted names depend on, and every name on the way.

        Where `origins` knows the statement that made a name's value, its other writers are ignored.
        """
        found: set[Statement] = set()
        seen = set(wanted)
        waiting = list(seen)
        seen.update(without)
        while waiting:
            name = waiting.pop()
            known = origins and origins.get(name)
            # An alias leads straight to a definition, whose own name is on the way too.
            seen |= known.writes if known else set()
            for statement in [known] if known else self._writers.get(name, ()):
                found.add(statement)
                waiting += statement.reads - seen
                seen |= statement.reads
        return found, seen

    def mentioned_by(
        self, name: str, elsewhere: Mapping[str, set[str]] = {}, origin: Statement | None = None
    ) -> set[str]:
        """The names on the way, with attributes, since those may lie in another module."""
        wanted, origins = {name}, {name: origin} if origin else None
        while True:
            beyond = (elsewhere[one] for one in wanted if one in elsewhere)
            statements, names = self.reach(wanted, origins)
            own = (mentions(one.code) for one in statements if one.code)
            more = names.union(*own, *beyond)
            if "getattr" in more:
                more |= {one.strip("'") for one in more}
            if more == wanted:
                return wanted
            wanted = more

    def is_exposed(self, name: str) -> bool:
        """Whether a statement that it does not name could change what it does.

        It errs on the side of yes, which costs only a further load when the name fails.
        """
        statements, _ = self.reach({name, "*"})
        if not all(map(_is_inert, statements)):
            return True
        mentioned = _mentioned(statements) | {name}
        if mentioned & _GENERATORS and any(map(_may_lack_a_seed, statements)):
            return True
        if self._reaches_far or mentioned & _LOOKS_OUTSIDE:
            return True
        if mentioned & self._stored_globals:
            return True
        # Steps and operators read attributes that a class's own code never mentions.
        has_class = any(isinstance(one.node, ast.ClassDef) for one in statements)
        return bool(has_class or mentioned & self._stored_attributes) and self._stores_beyond_self

    def is_rewritten(self, name: str) -> bool:
        """Whether it would do something else if the file stopped early or ran in another order."""
        return "*" in self._writers or any(map(self._has_versions, self.reach({name})[1]))

    def _has_versions(self, name: str) -> bool:
        writers = self._writers.get(name, [])
        if writers and hasattr(builtins, name):
            return True
        # A starter's stub can only matter if it has the last word.
        rivals = [one for one in writers[:-1] if not one.is_stub] + writers[-1:]
        return len(rivals) > 1 and len({one.node and ast.dump(one.node) for one in rivals}) > 1

    @cached_property
    def _reaches_far(self) -> bool:
        return bool(_REACHES_FAR & _mentioned(self._statements))

    @cached_property
    def _stored_globals(self) -> set[str]:
        return self._operands("STORE_GLOBAL", "DELETE_GLOBAL")

    @cached_property
    def _stored_attributes(self) -> set[str]:
        return self._operands("STORE_ATTR", "DELETE_ATTR")

    @cached_property
    def _stores_beyond_self(self) -> bool:
        """What a method stores in `self` stays with one instance, unless a class is passed."""
        nodes = [node for one in self._statements if one.node for node in ast.walk(one.node)]
        passed = (arg for node in nodes if isinstance(node, ast.Call) for arg in node.args)
        classes = {node.name for node in nodes if isinstance(node, ast.ClassDef)}
        return any(getattr(arg, "id", "") in classes for arg in passed) or any(
            not isinstance(node.ctx, ast.Load) and getattr(node.value, "id", "") != "self"
            for node in nodes
            if isinstance(node, ast.Attribute)
        )

    def _operands(self, *operations: str) -> set[str]:
        codes = (statement.code for statement in self._statements if statement.code)
        return {name for code in codes for name in operands(code, *operations)}


def _mentioned(statements: Iterable[Statement]) -> set[str]:
    parts = (part for one in statements if one.code for part in code_objects(one.code))
    return {name for part in parts for name in _own_names(part)}


def _own_names(code: CodeType) -> Iterable[str]:
    is_class = "__qualname__" in code.co_names and not code.co_flags & CO_OPTIMIZED
    return set(code.co_names) - _IN_EVERY_CLASS if is_class else code.co_names


def _is_inert(statement: Statement) -> bool:
    """Whether it makes only a constant, or a function, class or module that holds no state."""
    if statement.code is None:
        return True
    modules = (name.partition(".")[0] for name in operands(statement.code, "IMPORT_NAME"))
    is_plain = statement.as_main is None and _STATELESS.issuperset(modules)
    return is_plain and _holds_no_state(statement.node)


def _holds_no_state(node: ast.stmt | None) -> bool:
    match node:
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return not any(one.asname and one.name in _GENERATORS for one in names)
        case ast.FunctionDef(decorator_list=decorators, args=args):
            return all(map(_is_plain, decorators)) and _has_constant_defaults(args)
        case ast.ClassDef(decorator_list=decorators, keywords=[], bases=bases, body=body):
            is_plain = all(map(_is_plain, decorators)) and all(map(_is_constant, bases))
            return is_plain and all(map(_holds_no_state, body))
        case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=value):
            is_named = isinstance(target, ast.Name | ast.Tuple) and _is_constant(target)
            return is_named and (value is None or _is_constant(value))
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
    return False


def _is_plain(decorator: ast.expr) -> bool:
    named = decorator.func if isinstance(decorator, ast.Call) else decorator
    return getattr(named, "id", getattr(named, "attr", "")) in _PLAIN


def _has_constant_defaults(args: ast.arguments) -> bool:
    return all(map(_is_constant, filter(None, (*args.defaults, *args.kw_defaults))))


def _may_lack_a_seed(statement: Statement) -> bool:
    for node in ast.walk(statement.node) if statement.node else ():
        match node:
            case ast.Constant(value=None):
                return True
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[], keywords=[]):
                if name in _GENERATORS:
                    return True
    return False


def _is_constant(node: ast.expr) -> bool:
    if isinstance(node, ast.Lambda):
        return _has_constant_defaults(node.args)
    return all(isinstance(one, _CONSTANT) for one in ast.walk(node) if isinstance(one, ast.expr))
