//! The articles on the services of the BIOS and DOS.

use std::sync::LazyLock;

use super::{Article, filled, paragraph, rows};

const MOUSE: u8 = 0x33;

/// The register that says which of a vector's functions is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Selector {
    Ah,
    Ax,
}

#[derive(Debug)]
pub struct Service {
    pub vector: u8,
    /// None in the row for the vector itself.
    pub function: Option<u8>,
    pub name: &'static str,
    takes: &'static str,
    returns: &'static str,
    text: &'static str,
}

pub(super) static SERVICES: LazyLock<Vec<Service>> = LazyLock::new(|| {
    let number = |digits| u8::from_str_radix(digits, 16).ok();
    let services =
        rows(include_str!("services.txt")).flat_map(|[numbers, name, takes, returns, text]| {
            let (vector, functions) = numbers.split_once(' ').unwrap_or((numbers, ""));
            functions.split(' ').filter_map(move |function| {
                Some(Service {
                    vector: number(vector)?,
                    function: number(function),
                    name,
                    takes,
                    returns,
                    text,
                })
            })
        });
    services.collect()
});

impl Service {
    fn call(&self) -> String {
        match (self.function, self.vector) {
            (None, vector) => format!("INT {vector:02X}h"),
            (Some(function), MOUSE) => format!("INT {MOUSE:02X}h AX={function:04X}h"),
            (Some(function), vector) => format!("INT {vector:02X}h AH={function:02X}h"),
        }
    }

    pub fn article(&self) -> Article {
        // One way of failing is so common that the table has a sign for it.
        let (returns, can_fail) = self
            .returns
            .strip_suffix('!')
            .map_or((self.returns, false), |it| (it.trim_end(), true));
        let failure = if can_fail { "CF is set, and AX has the error's code" } else { "" };
        let mut rows =
            filled(&[("takes", self.takes), ("returns", returns), ("on failure", failure)]);
        if let (None, Some(selector)) = (self.function, selector(self.vector)) {
            let register = if selector == Selector::Ah { "AH" } else { "AX" };
            rows.extend(
                services(self.vector)
                    .map(|(function, name)| (format!("{register}={function:02X}h"), name.into())),
            );
        }
        Article {
            title: format!("{}: {}", self.call(), self.name),
            code: Vec::new(),
            paragraphs: paragraph(self.text),
            rows,
        }
    }

    /// Whether a second `int` with no new load asks for the same.
    pub(crate) fn keeps_ah(&self) -> bool {
        !["AH", "AX", "!"].iter().any(|sign| self.returns.contains(sign))
    }
}

pub fn service(vector: u8, function: u8) -> Option<&'static Service> {
    SERVICES.iter().find(|it| (it.vector, it.function) == (vector, Some(function)))
}

/// What a vector is for, with a list of its functions.
pub fn interrupt(vector: u8) -> Option<Article> {
    SERVICES.iter().find(|it| (it.vector, it.function) == (vector, None)).map(Service::article)
}

pub(crate) fn selector(vector: u8) -> Option<Selector> {
    services(vector).next().map(|_| if vector == MOUSE { Selector::Ax } else { Selector::Ah })
}

pub(crate) fn interrupts() -> impl Iterator<Item = (u8, &'static str)> {
    SERVICES.iter().filter(|it| it.function.is_none()).map(|it| (it.vector, it.name))
}

pub(crate) fn services(vector: u8) -> impl Iterator<Item = (u8, &'static str)> {
    SERVICES
        .iter()
        .filter(move |it| it.vector == vector)
        .filter_map(|it| Some((it.function?, it.name)))
}

pub fn all() -> Vec<Article> {
    SERVICES.iter().map(Service::article).collect()
}
