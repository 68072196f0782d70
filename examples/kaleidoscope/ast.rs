//! The syntax tree. Every value is a `double`.

use crate::error::Place;

pub enum Item {
    Definition(Prototype, Expr),
    Extern(Prototype),
    Expression(Expr),
}

pub struct Prototype {
    /// An operator's name is `unary` or `binary`, then its symbol.
    pub name: Name,
    pub params: Vec<String>,
    /// The symbol and precedence of a binary operator.
    pub operator: Option<(char, u8)>,
}

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub place: Place,
}

pub enum Expr {
    Number(f64),
    Variable(Name),
    Assign(Name, Box<Expr>),
    Call(Name, Vec<Expr>),
    /// Operators applied from left to right. A list keeps a long sum from being a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    If(Box<If>),
    For(Box<For>),
    Var(Vec<(String, Expr)>, Box<Expr>),
}

pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    Defined(Name),
}

pub struct If {
    pub condition: Expr,
    pub yes: Expr,
    pub no: Expr,
}

pub struct For {
    pub variable: String,
    pub start: Expr,
    pub condition: Expr,
    pub step: Expr,
    pub body: Expr,
}
