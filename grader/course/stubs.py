"""One definition of the reference, cut down to its interface."""

import ast
import copy
import textwrap
from collections.abc import Collection
from dataclasses import dataclass

from grader.core.loading.names import DefinitionNode

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
Binding = ast.Assign | ast.AnnAssign

BODY = "raise NotImplementedError"
# These change how a function is called. Any other decorator, such as `cache`, is part of an answer.
_CALLING_DECORATORS = {
    *("staticmethod", "classmethod", "abstractmethod", "contextmanager", "asynccontextmanager"),
    *("property", "cached_property", "getter", "setter", "deleter"),
}
# These calls only declare something or spell a value. Any other call may compute an answer.
_DECLARING_CALLS = {
    *("field", "auto", "namedtuple", "NamedTuple", "TypeVar", "NewType", "ParamSpec", "object"),
    *("list", "tuple", "set", "frozenset", "dict", "float", "range", "Fraction", "Decimal"),
}


@dataclass(frozen=True)
class StubWriter:
    """This writes the stubs of one reference."""

    given_lines: Collection[int]
    withheld: frozenset[str]
    """The starter does not have the values of these global names of the reference."""
    given_members: Collection[str]
    """Given code defines or uses these attributes, so students need even the private ones."""

    def stub(self, node: DefinitionNode, *, is_graded: bool = False) -> str:
        head = copy.deepcopy(node)
        head.body = [ast.Pass()]
        head.decorator_list = [one for one in node.decorator_list if self._keeps(one, node)]
        opening = docstring(ast.get_docstring(node) or "")
        if isinstance(head, ast.ClassDef):
            members = self._members(node.body, is_graded)
            body = "\n\n".join(filter(None, [opening, *members])) or "pass"
        else:
            head.returns = None
            for argument in ast.walk(head.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
            body = f"{opening}\n{BODY}".lstrip()
        return ast.unparse(head).removesuffix("    pass") + textwrap.indent(body, "    ")

    def _keeps(self, decorator: ast.expr, node: DefinitionNode) -> bool:
        if decorator.lineno in self.given_lines:
            return True
        if isinstance(node, ast.ClassDef):
            return not names_used(decorator) & self.withheld
        return _last_name(decorator) in _CALLING_DECORATORS

    def _members(self, body: list[ast.stmt], is_graded: bool) -> list[str]:
        shown = [one for one in body if self._is_shown(one)]
        # Where a graded class has no method, its fields and values are the answer.
        is_answer = is_graded and not any(isinstance(one, FunctionNode) for one in shown)
        if is_answer:
            fields = [one for one in shown if isinstance(one, ast.AnnAssign)]
            shown = [one for one in shown if one not in fields or one.lineno in self.given_lines]
        withheld = self.withheld.union(*(names_bound(one) for one in body if one not in shown))
        paragraphs: list[str] = []
        for before, member in zip([None, *shown], shown, strict=False):
            if isinstance(member, DefinitionNode):
                paragraphs.append(self.stub(member))
            elif isinstance(member, Binding):
                is_secret = is_answer or _reveals(member.value, withheld)
                keeps_value = not is_secret or member.lineno in self.given_lines
                line = ast.unparse(member) if keeps_value else _blank(member)
                withheld |= set() if keeps_value else names_bound(member)
                joins = isinstance(before, Binding)
                paragraphs.append(f"{paragraphs.pop()}\n{line}" if joins else line)
        return paragraphs

    def _is_shown(self, member: ast.stmt) -> bool:
        if not isinstance(member, DefinitionNode | Binding):
            return False
        # A private field of a dataclass is still a parameter of its constructor.
        is_field = isinstance(member, ast.AnnAssign) and "init=False" not in ast.unparse(member)
        return member.lineno in self.given_lines or any(
            name in self.given_members or _is_public(name) or is_field
            for name in names_bound(member)
        )


def _reveals(value: ast.expr | None, withheld: frozenset[str]) -> bool:
    return bool(value and (not is_literal(value) or names_used(value) & withheld))


def _blank(attribute: Binding) -> str:
    blank = copy.copy(attribute)
    blank.value = ast.Constant(...)
    return f"{ast.unparse(blank)}  # Fill this in."


def is_literal(node: ast.AST) -> bool:
    """Tell whether the expression only spells a value, and so shows no method."""
    match node:
        case ast.keyword(arg="default_factory", value=ast.Lambda(body=body)):
            return is_literal(body)
        case ast.Lambda() | ast.comprehension() | ast.IfExp():
            return False
        case ast.Call() if _last_name(node) not in _DECLARING_CALLS:
            return False
    return all(map(is_literal, ast.iter_child_nodes(node)))


def names_bound(statement: ast.stmt) -> set[str]:
    """Return the names that a definition, an assignment or an import binds."""
    if isinstance(statement, DefinitionNode):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    if isinstance(statement, Binding):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = (one for target in targets for one in ast.walk(target) if isinstance(one, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()


def names_used(node: ast.AST) -> set[str]:
    """Return the names that the code reads, other than its functions' own variables."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    used = {name for child in ast.iter_child_nodes(node) for name in names_used(child)}
    if isinstance(node, FunctionNode):
        inside = list(ast.walk(node))
        own = {one.arg for one in inside if isinstance(one, ast.arg)}
        own |= {o.id for o in inside if isinstance(o, ast.Name) and isinstance(o.ctx, ast.Store)}
        own -= {name for one in inside if isinstance(one, ast.Global) for name in one.names}
        return (used - own) | names_used(node.args)
    return used


def says_given(line: str) -> bool:
    return line.rstrip().endswith("# given")


def docstring(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    end = "\n" if "\n" in text or text.endswith('"') else ""
    # doctest wants an example's result indented as its prompt is.
    start = "\n" * text.startswith(">>>")
    return f'"""{start}{text}{end}"""' if text else ""


def _is_public(name: str) -> bool:
    return name != "__slots__" and (name[0] != "_" or name.endswith("__"))


def _last_name(node: ast.expr) -> str:
    """Return `field` for `dataclasses.field(...)`."""
    return ast.unparse(node.func if isinstance(node, ast.Call) else node).rpartition(".")[2]
