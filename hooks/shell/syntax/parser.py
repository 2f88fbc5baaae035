"""The part of the parser that reads commands: lists, pipelines, compound commands and redirects."""

import re
from collections.abc import Callable

from .heredocs import HeredocReader
from .nodes import (
    AndOr,
    Assignment,
    Background,
    Case,
    CaseArm,
    Conditional,
    CountingFor,
    For,
    Function,
    If,
    Node,
    Pipeline,
    Redirect,
    Redirected,
    Sequence,
    Simple,
    Subshell,
    While,
    Word,
)
from .words import ParseError

DECLARATIONS = frozenset({"declare", "export", "local", "readonly", "typeset"})
LONG_WORD = 80

_BLANKS = r"[ \t]*+(?:\\\n[ \t]*+){0,1000}+"
_COMMENT = r"(?:#[^\n]*+)?"
_WORD_END = r"(?=[ \t\n|&;)]|[<>](?!\()|\Z)"
_REDIRECT = r"([0-9]++|\{\w++\}|)(<<<|<<-?|<[>&]|>[>&|]|[<>](?!\()|(?<![0-9}])&>>?)"

# One match settles the commonest tokens. The group that matched last says which one it was.
_TOKEN = re.compile(
    rf"""{_BLANKS}(?:{_REDIRECT}|(?!#)([^ \t\n|&;()<>'"\\$`*?\[{{~]++){_WORD_END}|'([^']*+)'{_WORD_END}"""
    rf"""|"([^"\\$`]*+)"{_WORD_END}|(?=[\n|&;()#]|\Z){_COMMENT}()|())"""
)
_IS_REDIRECT, _IS_PLAIN, _IS_END, _IS_COMPLEX = 2, 3, 6, 7
# What may start or end a command, other than an ordinary word.
_KEYWORD = re.compile(
    rf"{_BLANKS}{_COMMENT}((?:if|then|elif|else|fi|for|select|while|until|do|done|case|esac|function|coproc|time"
    r"|[{}!]|\[\[)(?=[ \t\n|&;()<>]|\\\n|\Z)|[()\n]|;;&?|;&|)"
)
_CLOSERS = frozenset({"then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;", ";&", ";;&"})
_OPERATOR = re.compile(rf"{_BLANKS}{_COMMENT}(&&|\|[|&]?|;;&?|;&?|&|)")
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*+)(?:\+?=|(?=\[[^\n=]{0,200}\]\+?=))")
_SUBSCRIPTED = re.compile(r"[A-Za-z_][A-Za-z0-9_]*+\[")
_ARRAY_KEY = re.compile(r"\[[^\n=]{0,200}\]\+?=")
_TEST_OPERATOR = re.compile(r"&&|\|\||=~(?=[ \t])|[()]|[<>](?!\()|\]\](?=[ \t\n|&;()<>]|\Z)")
_IN = re.compile(r"in(?=[ \t\n;]|\\\n|\Z)")
_TIME_OPTIONS = re.compile(r"(?:[ \t]+(?:-p|--)(?=[ \t]))*")
_EMPTY_PARENS = re.compile(r"[ \t]*\([ \t]*\)")
_COPROC_NAME = re.compile(r"[ \t]+\w+(?=[ \t]+[{(])")


def parse(text: str) -> tuple[Node, str]:
    """The tree, and what is wrong with the text, if anything.

    Bash runs the lines before a syntax error, so the tree then holds the commands that came before it.
    """
    parser = Parser(text)
    items: list[Node] = []
    try:
        return parser.script(items), ""
    except ParseError as error:
        return Sequence(items), str(error)


class Parser(HeredocReader):
    __slots__ = ()

    def script(self, items: list[Node] | None = None) -> Node:
        body = self._list(items)
        if self.pos < len(self.text):
            self._unexpected()
        if self.heredocs:
            self.read_heredocs()
        return body

    def parenthesised(self) -> Node:
        # A newline inside `$(...)` does not start the body of a heredoc that was opened outside it.
        outer, self.heredocs = self.heredocs, []
        body = self._list()
        self._expect(")")
        self.heredocs = outer + self.heredocs
        return body

    def _peek(self) -> str:
        """Moves to the next token on this line, and returns it if it is a keyword."""
        match = _KEYWORD.match(self.text, self.pos)
        assert match
        self.pos = match.start(1)
        return match[1]

    def _peek_past_newlines(self) -> str:
        while (keyword := self._peek()) == "\n":
            self.spend()
            self.pos += 1
            if self.heredocs:
                self.read_heredocs()
        return keyword

    def _past_blanks(self, start: int) -> int:
        return self.pos - len(self.text[start : self.pos].lstrip())

    def _operator(self) -> str:
        if self.pos == len(self.text):
            return ""
        match = _OPERATOR.match(self.text, self.pos)
        assert match
        self.pos = match.start(1)
        return match[1]

    def _accept(self, keyword: str) -> bool:
        found = self._peek_past_newlines() == keyword
        if found:
            self.pos += len(keyword)
        return found

    def _expect(self, keyword: str) -> None:
        if not self._accept(keyword):
            self.fail(f"`{keyword}` is missing")

    def _unexpected(self) -> None:
        rest = self.text[self.pos : self.pos + 20].split()
        self.fail(f"unexpected `{rest[0]}`" if rest else "the command ends too early")

    def _list(self, items: list[Node] | None = None) -> Node:
        self.descend()
        items = [] if items is None else items
        text = self.text
        while self.pos < len(text):
            keyword = self._peek_past_newlines()
            if keyword in _CLOSERS or self.pos == len(text):
                break
            node, operator = self._and_or(keyword)
            items.append(Background(node) if operator == "&" else node)
            if operator in ("&", ";"):
                self.pos += 1
            elif not text.startswith("\n", self.pos):
                break
        self.depth -= 1
        return items[0] if len(items) == 1 else Sequence(items)

    def _body(self, closer: str = "") -> Node:
        if self._peek_past_newlines() in _CLOSERS:
            self._unexpected()
        body = self._list()
        if closer:
            self._expect(closer)
        return body

    def _and_or(self, keyword: str) -> tuple[Node, str]:
        """The list, and the operator that follows it."""
        first, operator = self._pipeline(keyword)
        rest = []
        while operator in ("&&", "||"):
            self.pos += 2
            node, following = self._pipeline(self._peek_past_newlines())
            rest.append((operator, node))
            operator = following
        return AndOr(first, rest) if rest else first, operator

    def _pipeline(self, keyword: str) -> tuple[Node, str]:
        negated = False
        while keyword in ("!", "time"):
            self.spend()
            negated ^= keyword == "!"
            options = _TIME_OPTIONS.match(self.text, self.pos + len(keyword))
            assert options
            self.pos = options.end()
            keyword = self._peek()
            if self.text[self.pos : self.pos + 1] in ";\n":
                return Sequence([]), self._operator()
        stages = [self._command(keyword) if keyword else self._simple()]
        while (operator := self._operator()) in ("|", "|&"):
            self.pos += len(operator)
            stages.append(self._command(self._peek_past_newlines()))
        return Pipeline(stages, negated) if negated or len(stages) > 1 else stages[0], operator

    def _command(self, keyword: str) -> Node:
        if keyword in ("", "time"):
            return self._simple()
        if keyword not in _COMPOUND:
            self._unexpected()
        self.descend()
        self.pos += len(keyword)
        node = _COMPOUND[keyword](self, keyword)
        self.depth -= 1
        redirects = []
        while (match := _TOKEN.match(self.text, self.pos)) and match.lastindex == _IS_REDIRECT:
            redirects.append(self._redirect(match))
        return Redirected(node, redirects) if redirects else node

    def _simple(self) -> Node:
        text = self.text
        words: list[Word | Assignment] = []
        node = Simple([], words, [])
        assignable = True
        while True:
            match = _TOKEN.match(text, self.pos)
            assert match and match.lastindex
            kind = match.lastindex
            if kind == _IS_END:
                self.pos = match.end()
                break
            self.spend()
            if kind == _IS_REDIRECT:
                node.redirects.append(self._redirect(match))
                continue
            may_assign = assignable and kind in (_IS_PLAIN, _IS_COMPLEX)
            if may_assign and (name := _ASSIGNMENT.match(text, match.start(kind))):
                self.pos = name.end(1)
                (words if words else node.assignments).append(self._assignment(name[1]))
                continue
            if kind == _IS_COMPLEX and not words and (opened := _SUBSCRIPTED.match(text, match.start(kind))):
                # In a command's first word, bash insists that a subscript is closed.
                self.pos = opened.end()
                self.enclosed("]")
            self.pos = match.end()
            words.append(self.word() if kind == _IS_COMPLEX else match[kind])
            if self.pos - match.start() > LONG_WORD:
                node.long_words.append((self._past_blanks(match.start()), self.pos))
            if assignable:
                assignable = type(words[0]) is str and words[0] in DECLARATIONS
        if text.startswith("(", self.pos):
            if len(words) != 1 or type(words[0]) is not str or not _EMPTY_PARENS.match(text, self.pos):
                self._unexpected()
            return self._function_body(str(words[0]))
        if not (words or node.assignments or node.redirects):
            self._unexpected()
        return node

    def _assignment(self, name: str) -> Assignment:
        text = self.text
        node = Assignment(name, "")
        if text.startswith("[", self.pos):
            self.pos += 1
            node.index = self.enclosed("]", quoted=True)
            self.pos += 1
        node.append = text.startswith("+", self.pos)
        self.pos = min(self.pos + 1 + node.append, len(text))
        if name and text.startswith("(", self.pos):
            self.pos += 1
            node.value = items = []
            while not self._accept(")"):
                items.append(self._assignment("") if _ARRAY_KEY.match(text, self.pos) else self.word())
        elif text[self.pos : self.pos + 1] not in " \t\n|&;)<>" or text.startswith(("<(", ">("), self.pos):
            node.value = self.word()
        return node

    def _next_word(self) -> Word:
        match = _TOKEN.match(self.text, self.pos)
        assert match and match.lastindex
        if _IS_REDIRECT < match.lastindex < _IS_END:
            self.spend()
            self.pos = match.end()
            return match[match.lastindex]
        self._peek()
        return self.word()

    def _redirect(self, match: re.Match[str]) -> Redirect:
        self.pos = start = match.end()
        redirect = Redirect(match[1], match[2], self._next_word())
        if redirect.operator in ("<<", "<<-"):
            self.open_heredoc(redirect, self.text[start : self.pos])
        elif redirect.operator == "<<<":
            redirect.span = (self._past_blanks(start), self.pos)
        return redirect

    def _group(self, _: str) -> Node:
        return Sequence([self._body("}")])

    def _subshell(self, _: str) -> Node:
        if self.text.startswith("(", self.pos):
            self.pos -= 1
            if arithmetic := self.arithmetic():
                return arithmetic
            self.pos += 1
        return Subshell(self._body(")"))

    def _if(self, _: str) -> Node:
        branches = [(self._body("then"), self._body())]
        while self._accept("elif"):
            branches.append((self._body("then"), self._body()))
        otherwise = self._body() if self._accept("else") else None
        self._expect("fi")
        return If(branches, otherwise)

    def _while(self, keyword: str) -> Node:
        return While(self._body("do"), self._body("done"), keyword == "until")

    def _for(self, _: str) -> Node:
        self._peek()
        if self.text.startswith("((", self.pos):
            header = self.arithmetic() or self.fail("`))` is missing")
            return CountingFor(header.expression, self._loop_body())
        name, words = self.word(), None
        if self._accept_in():
            words = []
            while self._peek() != "\n" and not self.text.startswith(";", self.pos):
                words.append(self._next_word())
        return For(name if isinstance(name, str) else name.raw, words, self._loop_body())

    def _accept_in(self) -> bool:
        self._peek_past_newlines()
        found = bool(_IN.match(self.text, self.pos))
        self.pos += 2 * found
        return found

    def _loop_body(self) -> Node:
        if self._operator() == ";":
            self.pos += 1
        if self._accept("{"):
            return self._body("}")
        self._expect("do")
        return self._body("done")

    def _case(self, _: str) -> Node:
        node = Case(self._next_word(), [])
        if not self._accept_in():
            self.fail("`in` is missing")
        while not self._accept("esac"):
            self._accept("(")
            patterns = [self._next_word()]
            while self._operator() == "|":
                self.pos += 1
                patterns.append(self._next_word())
            self._expect(")")
            body = self._list()
            ending = self._peek_past_newlines()
            if ending.startswith(";"):
                self.pos += len(ending)
            elif ending != "esac":
                self.fail("`esac` is missing")
            node.arms.append(CaseArm(patterns, body, ending))
        return node

    def _conditional(self, _: str) -> Node:
        words: list[Word] = []
        while True:
            self.spend()
            self._peek_past_newlines()
            regex = words[-1:] == ["=~"]
            if regex or not (operator := _TEST_OPERATOR.match(self.text, self.pos)):
                words.append(self.word(regex))
                continue
            self.pos = operator.end()
            if operator[0] == "]]":
                return Conditional(words)
            words.append(operator[0])

    def _function(self, _: str) -> Node:
        name = self._next_word()
        return self._function_body(name if isinstance(name, str) else name.raw)

    def _function_body(self, name: str) -> Node:
        if parens := _EMPTY_PARENS.match(self.text, self.pos):
            self.pos = parens.end()
        keyword = self._peek_past_newlines()
        if keyword not in _COMPOUND:
            self._unexpected()
        return Function(name, self._command(keyword))

    def _coproc(self, _: str) -> Node:
        if name := _COPROC_NAME.match(self.text, self.pos):
            self.pos = name.end()
        return Background(self._command(self._peek()))


_COMPOUND: dict[str, Callable[[Parser, str], Node]] = {
    "{": Parser._group,
    "(": Parser._subshell,
    "[[": Parser._conditional,
    "if": Parser._if,
    "while": Parser._while,
    "until": Parser._while,
    "for": Parser._for,
    "select": Parser._for,
    "case": Parser._case,
    "function": Parser._function,
    "coproc": Parser._coproc,
}
