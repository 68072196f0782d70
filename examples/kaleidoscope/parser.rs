//! Parses one item, by recursive descent and precedence climbing.

use std::collections::HashMap;

use crate::ast::{Expr, For, If, Item, Name, Operator, Prototype};
use crate::error::{Place, Result};
use crate::lexer::Lexer;
use crate::lexer::Token::{self, Identifier, Keyword, Number, Symbol};

/// Bounds the recursion here, and in all that walks the tree.
const MAX_DEPTH: usize = 256;
const DEFAULT_PRECEDENCE: u8 = 30;

/// The precedence of each binary operator that the program has defined. These hide built-in ones.
pub type Operators = HashMap<char, u8>;

enum Infix {
    Assign,
    Apply(Operator),
}

pub fn parse_item(lexer: &mut Lexer, operators: &Operators) -> Result<Item> {
    Parser {
        lexer,
        operators,
        depth: 0,
        parentheses: 0,
    }
    .item()
}

struct Parser<'a> {
    lexer: &'a mut Lexer,
    operators: &'a Operators,
    depth: usize,
    parentheses: usize,
}

impl Parser<'_> {
    fn item(&mut self) -> Result<Item> {
        let item = if self.eat(Keyword("def"))? {
            Item::Definition(self.prototype()?, self.expression()?)
        } else if self.eat(Keyword("extern"))? {
            Item::Extern(self.prototype()?)
        } else {
            Item::Expression(self.expression()?)
        };
        // A new item may follow with no `;`, but these mean that this one is not what was intended.
        match self.continuation()? {
            Some((Symbol(symbol), _)) if symbol != ';' && !is_operator(symbol) => {
                self.expected("`;`")
            }
            Some((Token::Invalid(_), _)) => self.expected("`;`"),
            _ => Ok(item),
        }
    }

    fn prototype(&mut self) -> Result<Prototype> {
        let place = self.peek()?.1;
        let (text, operands, operator) = if self.eat(Keyword("unary"))? {
            (format!("unary{}", self.operator_symbol()?), Some(1), None)
        } else if self.eat(Keyword("binary"))? {
            let symbol = self.operator_symbol()?;
            (
                format!("binary{symbol}"),
                Some(2),
                Some((symbol, self.precedence()?)),
            )
        } else {
            (self.identifier("a function's name")?, None, None)
        };
        let params = self.params()?;
        if let Some(operands) = operands.filter(|&operands| operands != params.len()) {
            return Err(place.error(format!(
                "`{text}` needs {operands} parameter(s), but has {}",
                params.len()
            )));
        }
        Ok(Prototype {
            name: Name { text, place },
            params,
            operator,
        })
    }

    fn params(&mut self) -> Result<Vec<String>> {
        self.expect(Symbol('('))?;
        let mut params = Vec::new();
        while !self.eat(Symbol(')'))? {
            let place = self.peek()?.1;
            let param = self.identifier("a parameter or `)`")?;
            if params.contains(&param) {
                return Err(place.error(format!("two parameters are called `{param}`")));
            }
            params.push(param);
            self.eat(Symbol(','))?;
        }
        Ok(params)
    }

    fn operator_symbol(&mut self) -> Result<char> {
        match self.peek()?.0 {
            Symbol(symbol) if is_operator(symbol) => self.accept(symbol),
            _ => self.expected("an operator's symbol"),
        }
    }

    fn precedence(&mut self) -> Result<u8> {
        match self.peek()?.0 {
            Number(value @ 1.0..=100.0) if value.fract() == 0.0 => self.accept(value as u8),
            Number(_) => self.expected("a precedence from 1 to 100"),
            _ => Ok(DEFAULT_PRECEDENCE),
        }
    }

    fn expression(&mut self) -> Result<Expr> {
        self.binary(0)
    }

    /// An expression whose operators have at least this precedence.
    fn binary(&mut self, weakest: u8) -> Result<Expr> {
        if self.depth > MAX_DEPTH {
            return Err(self
                .peek()?
                .1
                .error(format!("expressions nest more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let (mut first, mut rest) = (self.operand()?, Vec::new());
        while let Some((precedence, infix, place)) =
            self.infix()?.filter(|infix| infix.0 >= weakest)
        {
            self.lexer.advance();
            match (infix, &first) {
                (Infix::Apply(operator), _) => rest.push((operator, self.binary(precedence + 1)?)),
                (Infix::Assign, Expr::Variable(name)) if rest.is_empty() => {
                    first = Expr::Assign(name.clone(), Box::new(self.binary(precedence)?));
                }
                (Infix::Assign, _) => {
                    return Err(place.error("only a variable can stand left of `=`"));
                }
            }
        }
        self.depth -= 1;
        Ok(if rest.is_empty() {
            first
        } else {
            Expr::Chain(Box::new(first), rest)
        })
    }

    fn infix(&mut self) -> Result<Option<(u8, Infix, Place)>> {
        let Some((Symbol(symbol), place)) = self.continuation()? else {
            return Ok(None);
        };
        let name = Name {
            text: format!("binary{symbol}"),
            place,
        };
        let (precedence, infix) = match (self.operators.get(&symbol), symbol) {
            (Some(&precedence), _) => (precedence, Infix::Apply(Operator::Defined(name))),
            (_, '=') => (2, Infix::Assign),
            (_, '<') => (10, Infix::Apply(Operator::Less)),
            (_, '+') => (20, Infix::Apply(Operator::Add)),
            (_, '-') => (20, Infix::Apply(Operator::Subtract)),
            (_, '*') => (40, Infix::Apply(Operator::Multiply)),
            (_, '/') => (40, Infix::Apply(Operator::Divide)),
            _ if is_operator(symbol) => {
                return Err(place.error(format!("`{}` is not defined", name.text)));
            }
            _ => return Ok(None),
        };
        Ok(Some((precedence, infix, place)))
    }

    fn operand(&mut self) -> Result<Expr> {
        let (token, place) = self.peek()?;
        match token {
            Number(value) => self.accept(Expr::Number(value)),
            Identifier(text) => self.variable_or_call(Name { text, place }),
            Keyword("if") => self.conditional(),
            Keyword("for") => self.for_loop(),
            Keyword("var") => self.variables(),
            Symbol('(') => self.parenthesised(Self::expression),
            Symbol(symbol) if is_operator(symbol) => {
                self.lexer.advance();
                let name = Name {
                    text: format!("unary{symbol}"),
                    place,
                };
                Ok(Expr::Call(name, vec![self.binary(u8::MAX)?]))
            }
            _ => self.expected("an expression"),
        }
    }

    fn variable_or_call(&mut self, name: Name) -> Result<Expr> {
        self.lexer.advance();
        if !matches!(self.continuation()?, Some((Symbol('('), _))) {
            return Ok(Expr::Variable(name));
        }
        let arguments = self.parenthesised(|parser| match parser.peek()?.0 {
            Symbol(')') => Ok(Vec::new()),
            _ => parser.list(Self::expression),
        })?;
        Ok(Expr::Call(name, arguments))
    }

    fn conditional(&mut self) -> Result<Expr> {
        let condition = self.after(Keyword("if"))?;
        let yes = self.after(Keyword("then"))?;
        let no = self.after(Keyword("else"))?;
        Ok(Expr::If(Box::new(If { condition, yes, no })))
    }

    fn for_loop(&mut self) -> Result<Expr> {
        self.expect(Keyword("for"))?;
        let variable = self.identifier("a variable's name")?;
        let start = self.after(Symbol('='))?;
        let condition = self.after(Symbol(','))?;
        let step = self.optional(Symbol(','), 1.0)?;
        let body = self.after(Keyword("in"))?;
        Ok(Expr::For(Box::new(For {
            variable,
            start,
            condition,
            step,
            body,
        })))
    }

    fn variables(&mut self) -> Result<Expr> {
        self.expect(Keyword("var"))?;
        let variables = self.list(|parser| {
            Ok((
                parser.identifier("a variable's name")?,
                parser.optional(Symbol('='), 0.0)?,
            ))
        })?;
        Ok(Expr::Var(variables, Box::new(self.after(Keyword("in"))?)))
    }

    /// The expression after `token`.
    fn after(&mut self, token: Token) -> Result<Expr> {
        self.expect(token)?;
        self.expression()
    }

    fn optional(&mut self, token: Token, default: f64) -> Result<Expr> {
        if self.eat(token)? {
            self.expression()
        } else {
            Ok(Expr::Number(default))
        }
    }

    fn list<T>(&mut self, element: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut elements = vec![element(self)?];
        while self.eat(Symbol(','))? {
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Symbol('('))?;
        self.parentheses += 1;
        let value = inside(self)?;
        self.parentheses -= 1;
        self.expect(Symbol(')'))?;
        Ok(value)
    }

    fn identifier(&mut self, what: &str) -> Result<String> {
        match self.peek()?.0 {
            Identifier(text) => self.accept(text),
            _ => self.expected(what),
        }
    }

    fn peek(&mut self) -> Result<(Token, Place)> {
        Ok(self.lexer.peek()?.clone())
    }

    /// The next token, unless the line that was typed can end here.
    fn continuation(&mut self) -> Result<Option<(Token, Place)>> {
        let waits = self.parentheses == 0 && self.lexer.would_prompt();
        if waits {
            Ok(None)
        } else {
            self.peek().map(Some)
        }
    }

    fn accept<T>(&mut self, value: T) -> Result<T> {
        self.lexer.advance();
        Ok(value)
    }

    fn eat(&mut self, token: Token) -> Result<bool> {
        if self.peek()?.0 == token {
            self.accept(true)
        } else {
            Ok(false)
        }
    }

    fn expect(&mut self, token: Token) -> Result<()> {
        if self.peek()?.0 == token {
            self.accept(())
        } else {
            self.expected(&token.to_string())
        }
    }

    fn expected<T>(&mut self, what: &str) -> Result<T> {
        let (found, place) = self.peek()?;
        Err(place.error(format!("expected {what}, found {found}")))
    }
}

fn is_operator(symbol: char) -> bool {
    !"(),;".contains(symbol)
}
