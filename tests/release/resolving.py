"""Checks a program's use of the toolkit without running it.

Imports are made, attributes are looked up, and each call's arguments are bound to its signature.
Annotations say what a call returns. A value whose type they do not give is not followed.
"""

import ast
import inspect
import re
import typing
from dataclasses import dataclass
from functools import cached_property

UNKNOWN = object()


@dataclass
class Instance:
    """Stands for an object of one of the toolkit's classes."""

    cls: type


@dataclass
class Method:
    """Stands for a function that is bound to such an object."""

    function: object
    cls: type


def problems(source):
    """Return a sentence for each name or call of a program that would fail."""
    resolver = _Resolver()
    resolver.visit(ast.parse(source))
    return resolver.problems


def _is_ours(thing):
    name = thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", None)
    return str(name).partition(".")[0] == "mayo"


def _instance(annotation, owner=None):
    cls = owner if annotation is typing.Self else typing.get_origin(annotation) or annotation
    return Instance(cls) if inspect.isclass(cls) and _is_ours(cls) else UNKNOWN


def _returned(function, owner):
    try:
        return _instance(typing.get_type_hints(function).get("return"), owner)
    except NameError:  # the annotation's name is imported for type checkers only
        return UNKNOWN


def _member(cls, name):
    """Return what an object of this class has under a name, or raise AttributeError."""
    for base in filter(_is_ours, cls.__mro__):
        if name in inspect.get_annotations(base):
            return _instance(inspect.get_annotations(base)[name])
    if not hasattr(cls, name):
        sources = map(inspect.getsource, filter(_is_ours, cls.__mro__))
        if any(re.search(rf"\bself\.{name}\b[^=\n]* = ", source) for source in sources):
            return UNKNOWN
    member = getattr(cls, name)
    if isinstance(member, property):
        return _returned(member.fget, cls)
    if isinstance(member, cached_property):
        return _returned(member.func, cls)
    if inspect.isfunction(inspect.getattr_static(cls, name)):
        return Method(member, cls)
    return member


class _Resolver(ast.NodeVisitor):
    """Visiting an expression returns its value, a stand-in for it, or ``UNKNOWN``."""

    def __init__(self):
        self.names, self.problems = {}, []

    def _fail(self, node, error):
        self.problems.append(f"{ast.unparse(node)}: {error}")
        return UNKNOWN

    def generic_visit(self, node):
        # A comprehension's loops come after its element in the tree, but bind their names first.
        children = ast.iter_child_nodes(node)
        for child in sorted(children, key=lambda child: not isinstance(child, ast.comprehension)):
            self.visit(child)
        return UNKNOWN

    def visit_Import(self, node):
        if isinstance(node, ast.ImportFrom):
            modules = [node.module]
        else:
            modules = [alias.name for alias in node.names]
        if any(module.partition(".")[0] == "mayo" for module in modules):
            try:
                exec(ast.unparse(node), {}, self.names)
            except ImportError as error:
                self._fail(node, error)

    visit_ImportFrom = visit_Import

    def visit_Assign(self, node):
        for target in node.targets:
            self._assign(target, node.value)

    def _assign(self, target, value):
        pairs = [(target, value)]
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            pairs = list(zip(target.elts, value.elts, strict=True))
        values = [self.visit(expression) for _, expression in pairs]
        for (place, _), found in zip(pairs, values, strict=True):
            self.visit(place)
            if isinstance(place, ast.Name):
                self.names[place.id] = found

    def visit_arg(self, node):
        self.names[node.arg] = UNKNOWN

    def visit_Name(self, node):
        if isinstance(node.ctx, ast.Store):
            self.names[node.id] = UNKNOWN
        return self.names.get(node.id, UNKNOWN)

    def visit_Attribute(self, node):
        owner = self.visit(node.value)
        try:
            if isinstance(owner, Instance):
                return _member(owner.cls, node.attr)
            return getattr(owner, node.attr) if _is_ours(owner) else UNKNOWN
        except AttributeError as error:
            return self._fail(node, error)

    def visit_Call(self, node):
        function = self.visit(node.func)
        for argument in [*node.args, *node.keywords]:
            self.visit(argument)

        arguments = [arg for arg in node.args if not isinstance(arg, ast.Starred)]
        keywords = {keyword.arg: keyword for keyword in node.keywords if keyword.arg}
        all_are_known = len(arguments) + len(keywords) == len(node.args) + len(node.keywords)
        owner = getattr(function, "__self__", None)  # of a class method
        if isinstance(function, Method):
            function, owner, arguments = function.function, function.cls, ["self", *arguments]
        if not (callable(function) and _is_ours(function)):
            return UNKNOWN

        signature = inspect.signature(function)
        bind = signature.bind if all_are_known else signature.bind_partial
        try:
            bind(*arguments, **keywords)
        except TypeError as error:
            return self._fail(node, error)
        return Instance(function) if inspect.isclass(function) else _returned(function, owner)
