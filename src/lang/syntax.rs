//! The syntax tree. Chains of operators, suffixes and `else if` are flat, so its depth is the text's nesting.

use super::source::Span;
use crate::model::Name;
use strum::{Display, EnumString};

#[derive(Clone, Debug)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

#[derive(Debug)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// The closing brace.
    pub end: Span,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    Let(Identifier, Expression),
    Assign {
        target: Expression,
        operator: Option<Binary>,
        value: Expression,
    },
    Expression(Expression),
    If {
        branches: Vec<(Expression, Block)>,
        otherwise: Option<Block>,
    },
    While(Expression, Block),
    For(Identifier, Expression, Block),
    Break,
    Continue,
    Return(Option<Expression>),
    Block(Block),
    Function {
        name: Identifier,
        parameters: Vec<Identifier>,
        body: Block,
    },
    Device {
        name: Identifier,
        fields: Vec<(Identifier, Expression)>,
    },
    Set {
        name: Identifier,
        value: Span,
    },
    Use(Identifier),
    Kernel,
    /// The statement's span is the inside of the braces.
    Wgsl,
}

#[derive(Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExpressionKind {
    Literal(Literal),
    Variable(Name),
    List(Vec<Expression>),
    Unary(Unary, Box<Expression>),
    /// Applied from left to right: the operands already hold whatever binds tighter.
    Chain(Box<Expression>, Vec<(Binary, Expression)>),
    /// `condition ? then : otherwise`.
    Choice(Box<[Expression; 3]>),
    Suffixed(Box<Expression>, Vec<Suffix>),
    Block(BlockKind, Box<Block>),
}

/// The keywords that make an expression of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BlockKind {
    Try,
    Thread,
    WorkspaceSize,
}

#[derive(Debug)]
pub enum Suffix {
    Call(Arguments),
    Method(Identifier, Arguments),
    Field(Identifier),
    Index(Expression),
}

#[derive(Debug, Default)]
pub struct Arguments {
    pub positional: Vec<Expression>,
    pub named: Vec<(Identifier, Expression)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Unary {
    #[strum(to_string = "-")]
    Negate,
    #[strum(to_string = "+")]
    Plus,
    #[strum(to_string = "!")]
    Not,
    #[strum(to_string = "~")]
    Complement,
}

macro_rules! binary_operators {
    ($($name:ident $symbol:literal $precedence:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
        pub enum Binary {
            $(#[strum(serialize = $symbol)] $name,)*
        }

        impl Binary {
            /// Higher binds tighter.
            pub fn precedence(self) -> u8 {
                match self {
                    $(Binary::$name => $precedence,)*
                }
            }
        }
    };
}

binary_operators! {
    Range ".." 1,
    Or "||" 2,
    And "&&" 3,
    BitOr "|" 4,
    BitXor "^" 5,
    BitAnd "&" 6,
    Equal "==" 7,
    NotEqual "!=" 7,
    Less "<" 8,
    LessOrEqual "<=" 8,
    Greater ">" 8,
    GreaterOrEqual ">=" 8,
    ShiftLeft "<<" 9,
    ShiftRight ">>" 9,
    Add "+" 10,
    Subtract "-" 10,
    Multiply "*" 11,
    Divide "/" 11,
    Remainder "%" 11,
}

impl Binary {
    /// The result of an arithmetic or bitwise operator, unless it overflows or divides by zero.
    #[inline(always)]
    pub fn on_integers(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Binary::Add => left.checked_add(right),
            Binary::Subtract => left.checked_sub(right),
            Binary::Multiply => left.checked_mul(right),
            Binary::Divide => left.checked_div(right),
            Binary::Remainder => (right != 0).then(|| left.wrapping_rem(right)),
            Binary::BitAnd => Some(left & right),
            Binary::BitOr => Some(left | right),
            Binary::BitXor => Some(left ^ right),
            Binary::ShiftLeft => left.checked_shl(right.try_into().ok()?).filter(|shifted| shifted >> right == left),
            Binary::ShiftRight => left.checked_shr(right.try_into().ok()?),
            _ => None,
        }
    }

    /// The result of a comparison operator.
    #[inline(always)]
    pub fn compare<T: PartialOrd + ?Sized>(self, left: &T, right: &T) -> Option<bool> {
        match self {
            Binary::Equal => Some(left == right),
            Binary::NotEqual => Some(left != right),
            Binary::Less => Some(left < right),
            Binary::LessOrEqual => Some(left <= right),
            Binary::Greater => Some(left > right),
            Binary::GreaterOrEqual => Some(left >= right),
            _ => None,
        }
    }
}
