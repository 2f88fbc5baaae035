import pytest

from steward.core.knowledge.symbols import Resolver

SOURCES = {
    "a.py": """
LIMIT = 3
class Base:
    def save(self): ...
class Order(Base):
    total: int
    def __init__(self):
        self.paid = False
    @property
    async def refund(self): ...
class Cart:
    # def ghost(self)
    def add(self): call_only()
""",
    "A.java": """
class Order { int total, tax; void refund(int a) {} static class Line { void price() {} } }
interface Cart { void add(); }
record Money(long cents) {}
enum State { OPEN }
""",
    "a.go": """package a
type Order struct { Total int }
type Cart interface { Add() }
func (o *Order) Refund() {}
func (s *Set[T]) Put() {}
func TestRefund() {}
const A, B = 1, 2
""",
    "a.ts": """
export class Order { total = 0; refund(): void {} }
export interface Cart { add(): void }
export const price = () => 1
enum State { Open, Closed = 2 }
describe("orders", () => { it("refunds in v1.2", () => {}) })
""",
    "a.tsx": "export function Page() { return <div/> }",
    "a.js": "class Order { total = 1; refund() {} }; exports.pay = () => 1",
    "a.rs": "impl Order { fn refund() {} }",
    "a.md": "# Big Title",
}


@pytest.fixture
def resolver(tmp_path):
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    return Resolver(tmp_path)


def test_references_that_resolve(resolver):
    references = [
        *("a.py", "./a.py", "*.py", "a.py#LIMIT", "a.py#Order#refund", "a.py#Order.refund", "a.py#refund"),
        *("a.py#Order#save", "a.py#Order#paid", "a.py#Order#total", "a.py::Order::refund[case]"),
        *("A.java#Order#refund(int)", "A.java#Order#Line#price", "A.java#Order#tax", "A.java#Cart#add"),
        *("A.java#Money#cents", "A.java#State#OPEN"),
        *(
            "a.go#Order#Refund",
            "a.go#Order#Total",
            "a.go#Cart#Add",
            "a.go#Set#Put",
            "a.go#TestRefund",
            "a.go#B",
        ),
        *("a.ts#Order#refund", "a.ts#Order#total", "a.ts#Cart#add", "a.ts#price", "a.ts#State#Open"),
        *("a.ts#orders#refunds in v1.2", "a.tsx#Page", "a.js#Order#total", "a.js#pay"),
        *("a.rs#Order#refund", "a.md#big-title"),
    ]
    assert [each for each in references if resolver.problem(each)] == []


@pytest.mark.parametrize(
    ("reference", "said"),
    [
        ("a.py#L25", "lines move"),
        ("a.py#L2-L9", "lines move"),
        ("a.py:25", "lines move"),
        ("b.py#Order", "does not exist"),
        ("../a.py", "not a path in the repository"),
        ("a.py#Order#refunds", "Did you mean Order#refund?"),
        *[
            (each, "does not define")
            for each in (
                *("a.py#Cart#refund", "a.py#Cart#ghost", "a.py#call_only", "A.java#Cart#refund"),
                *("a.go#Cart#Refund", "a.ts#Cart#refund", "a.rs#pay", "a.md#big"),
            )
        ],
    ],
)
def test_references_that_do_not(resolver, reference, said):
    assert said in resolver.problem(reference)
