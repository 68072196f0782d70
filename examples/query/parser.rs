//! Parses a query, and checks its names and types against a table.

use std::fmt;

use super::lexer::{Token, token_at};
use super::plan::{Aggregate, Node, NodeId, Op, Operator, Plan, Type};
use super::table::Table;

const MAX_DEPTH: usize = 256;

const AGGREGATES: [(&str, Aggregate); 5] = [
    ("sum", Aggregate::Sum),
    ("count", Aggregate::Count),
    ("min", Aggregate::Min),
    ("max", Aggregate::Max),
    ("avg", Aggregate::Average),
];

/// With their precedences, between which `not` and a leading `-` have theirs.
const OPERATORS: [(&str, Operator, u8); 15] = [
    ("or", Operator::Or, 1),
    ("and", Operator::And, 2),
    ("<", Operator::Less, 4),
    ("<=", Operator::LessOrEqual, 4),
    (">", Operator::Greater, 4),
    (">=", Operator::GreaterOrEqual, 4),
    ("=", Operator::Equal, 4),
    ("==", Operator::Equal, 4),
    ("!=", Operator::NotEqual, 4),
    ("<>", Operator::NotEqual, 4),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 6),
    ("%", Operator::Remainder, 6),
];
const NOT: u8 = 3;
const NEGATE: u8 = 7;

/// A message, and the character of the query that it is about.
#[derive(Debug)]
pub struct Mistake(usize, String);

type Result<T> = std::result::Result<T, Mistake>;

pub fn parse(query: &str, table: &Table) -> Result<Plan> {
    Parser {
        query,
        table,
        next: token_at(query, 0),
        nodes: Vec::new(),
        depth: 0,
    }
    .plan()
}

struct Parser<'a> {
    query: &'a str,
    table: &'a Table,
    next: Token<'a>,
    nodes: Vec<Node>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn plan(mut self) -> Result<Plan> {
        let name = self.next;
        let Some(&(_, aggregate)) = AGGREGATES.iter().find(|(text, _)| self.eat(text)) else {
            return self.expected("`sum`, `count`, `min`, `max` or `avg`");
        };
        self.expect("(")?;
        let value = self.argument(name, aggregate)?;
        self.expect(")")?;

        let keyword = self.next;
        let (filter, mut further) = if self.eat("where") {
            (self.expression(0)?, "an operator or `group by`")
        } else {
            (self.push(Op::True, Type::Bool), "`where` or `group by`")
        };
        let (group, mut key) = (self.next, None);
        if self.eat("group") {
            self.expect("by")?;
            (key, further) = (Some(self.expression(0)?), "an operator");
        }
        if !self.next.text.is_empty() {
            return self.expected(further);
        }
        self.require(group, Type::Int, key.as_slice())?;
        self.require(keyword, Type::Bool, &[filter])?;
        Ok(Plan {
            nodes: self.nodes,
            aggregate,
            value,
            filter,
            key,
        })
    }

    fn argument(&mut self, name: Token<'_>, aggregate: Aggregate) -> Result<NodeId> {
        if aggregate == Aggregate::Count && (self.eat("*") || self.next.is(")")) {
            return Ok(self.push(Op::Int(1), Type::Int));
        }
        let value = self.expression(0)?;
        let ty = self.numeric(name, &[value])?;
        Ok(self.convert(
            value,
            if aggregate == Aggregate::Average {
                Type::Float
            } else {
                ty
            },
        ))
    }

    /// An expression whose operators have at least this precedence.
    fn expression(&mut self, weakest: u8) -> Result<NodeId> {
        if self.depth > MAX_DEPTH {
            return self.mistake(
                self.next,
                format!("the query nests more than {MAX_DEPTH} deep"),
            );
        }
        self.depth += 1;
        let mut left = self.operand()?;
        while let Some(&(_, operator, precedence)) = OPERATORS
            .iter()
            .find(|&&(text, _, precedence)| precedence >= weakest && self.next.is(text))
        {
            let token = self.advance();
            let right = self.expression(precedence + 1)?;
            left = self.binary(token, operator, left, right)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<NodeId> {
        let token = self.next;
        if self.eat("(") {
            let inside = self.expression(0)?;
            self.expect(")").map(|()| inside)
        } else if self.eat("not") {
            let operand = self.expression(NOT)?;
            let ty = self.require(token, Type::Bool, &[operand])?;
            Ok(self.push(Op::Not(operand), ty))
        } else if self.eat("-") {
            let operand = self.expression(NEGATE)?;
            let ty = self.numeric(token, &[operand])?;
            Ok(self.push(Op::Negate(operand), ty))
        } else if token.is_number() {
            self.number()
        } else if token.text.starts_with(char::is_alphabetic) {
            self.column()
        } else {
            self.expected("a column or a number")
        }
    }

    fn number(&mut self) -> Result<NodeId> {
        let token @ Token { text, .. } = self.advance();
        match (text.parse(), text.parse()) {
            (Ok(value), _) => Ok(self.push(Op::Int(value), Type::Int)),
            (_, Ok(value)) if text.contains(['.', 'e', 'E']) => {
                Ok(self.push(Op::Float(value), Type::Float))
            }
            (_, Ok(_)) => self.mistake(
                token,
                format!("`{text}` is too large for an integer; write `{text}.0`"),
            ),
            _ => self.mistake(token, format!("`{text}` is not a number")),
        }
    }

    fn column(&mut self) -> Result<NodeId> {
        let columns = self.table.columns();
        let Some(index) = columns.iter().position(|(name, _)| self.eat(name)) else {
            let names: Vec<_> = columns.iter().map(|(name, _)| *name).collect();
            return self.expected(&format!("a column ({})", names.join(", ")));
        };
        let ty = if columns[index].1.is_float() {
            Type::Float
        } else {
            Type::Int
        };
        Ok(self.push(Op::Column(index), ty))
    }

    fn binary(
        &mut self,
        token: Token<'_>,
        operator: Operator,
        left: NodeId,
        right: NodeId,
    ) -> Result<NodeId> {
        use Operator::*;
        let operands = match operator {
            And | Or => self.require(token, Type::Bool, &[left, right])?,
            Remainder => self.require(token, Type::Int, &[left, right])?,
            Divide => self.numeric(token, &[left, right]).and(Ok(Type::Float))?,
            _ => self.numeric(token, &[left, right])?,
        };
        let result = match operator {
            Add | Subtract | Multiply | Divide | Remainder => operands,
            _ => Type::Bool,
        };
        let op = Op::Binary(
            operator,
            self.convert(left, operands),
            self.convert(right, operands),
        );
        Ok(self.push(op, result))
    }

    /// The type that holds all of the operands, which must be numbers.
    fn numeric(&self, token: Token<'_>, operands: &[NodeId]) -> Result<Type> {
        let any = |ty| operands.iter().any(|&operand| self.nodes[operand].ty == ty);
        if any(Type::Bool) {
            return self.mistake(
                token,
                format!(
                    "`{}` takes a number, not {}",
                    token.text,
                    describe(Type::Bool)
                ),
            );
        }
        Ok(if any(Type::Float) {
            Type::Float
        } else {
            Type::Int
        })
    }

    fn require(&self, token: Token<'_>, ty: Type, operands: &[NodeId]) -> Result<Type> {
        match operands
            .iter()
            .map(|&operand| self.nodes[operand].ty)
            .find(|&found| found != ty)
        {
            Some(found) => self.mistake(
                token,
                format!(
                    "`{}` takes {}, not {}",
                    token.text,
                    describe(ty),
                    describe(found)
                ),
            ),
            None => Ok(ty),
        }
    }

    fn convert(&mut self, node: NodeId, ty: Type) -> NodeId {
        if self.nodes[node].ty == ty {
            node
        } else {
            self.push(Op::ToFloat(node), Type::Float)
        }
    }

    fn push(&mut self, op: Op, ty: Type) -> NodeId {
        self.nodes.push(Node { op, ty });
        self.nodes.len() - 1
    }

    fn advance(&mut self) -> Token<'a> {
        let following = token_at(self.query, self.next.offset + self.next.text.len());
        std::mem::replace(&mut self.next, following)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.next.is(text);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            Ok(())
        } else {
            self.expected(&format!("`{text}`"))
        }
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.next.text {
            "" => "the end of the query".to_owned(),
            text => format!("`{text}`"),
        };
        self.mistake(self.next, format!("expected {what}, found {found}"))
    }

    fn mistake<T>(&self, token: Token<'_>, message: String) -> Result<T> {
        Err(Mistake(
            self.query[..token.offset].chars().count() + 1,
            message,
        ))
    }
}

fn describe(ty: Type) -> &'static str {
    match ty {
        Type::Int => "an integer",
        Type::Float => "a float",
        Type::Bool => "a condition",
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at character {}: {}", self.0, self.1)
    }
}

impl std::error::Error for Mistake {}
