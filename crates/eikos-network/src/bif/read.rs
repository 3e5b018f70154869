//! The BIF parser.

use std::ops::Range;

use eikos_num::ParseRationalError;
use eikos_num::execution::checkpoint;
use rustc_hash::FxHashMap;

use super::Error;
use super::lexer::{Kind, Lexer, Token};
use super::reading::{Reading, Value};
use crate::algebra::Probability;
use crate::factor::decode_index;
use crate::network::{check_distinct, count_combinations};
use crate::{Algebra, Network, Node, Rational, Variable};

/// The maximum number of values in all tables of a file. A `default` entry can expand to far more than the file's
/// length.
pub const MAX_ENTRIES: usize = 100_000_000;

const QUOTING_HINT: &str = "a name that contains a space or a comma needs double quotes";

/// Parses the network in `text`. A row that sums to within 0.001 of 1 is normalised, and `reading` converts it to
/// values.
///
/// # Errors
///
/// Returns the first syntax error, invalid name or row, or cycle, or an error if the tables exceed [`MAX_ENTRIES`].
pub fn read<R: Reading>(text: &str, reading: &R) -> Result<Network<R::Domain>, Error> {
    let mut reader = Reader {
        reading,
        lexer: Lexer::new(text),
        nodes: Vec::new(),
        name_spans: Vec::new(),
        indices: FxHashMap::default(),
        entry_count: 0,
    };
    reader.parse_blocks()?;
    let Reader { lexer, nodes, name_spans, indices, .. } = reader;
    if nodes.is_empty() {
        return Err(lexer.error_at(0..0, "this is not a BIF file: it has no `variable NAME { … }` block"));
    }
    if let Some(without_table) = nodes.iter().position(|node| node.table.is_empty()) {
        let name = nodes[without_table].variable.name();
        let message = format!("`{name}` has no table; add a block `probability ( {name} ) {{ … }}`");
        return Err(lexer.error_at(name_spans[without_table].clone(), message));
    }
    Network::new(reading.domain(), nodes).map_err(|error| {
        let variable_name = match &error {
            crate::Error::Cycle(names) => names.first(),
            crate::Error::NotNormalised { variable, .. } | crate::Error::TableSize { variable, .. } => Some(variable),
            _ => None,
        };
        lexer.error_at(variable_name.map_or(0..0, |name| name_spans[indices[name.as_str()]].clone()), error)
    })
}

struct Reader<'a, R: Reading> {
    reading: &'a R,
    lexer: Lexer<'a>,
    /// A table is empty until its block has been read.
    nodes: Vec<Node<Value<R>>>,
    /// The span of each variable's name or, once its table is parsed, of that table's header.
    name_spans: Vec<Range<usize>>,
    indices: FxHashMap<&'a str, usize>,
    entry_count: usize,
}

/// The table of one `probability` block, while its entries are read.
struct Table<V> {
    values: Vec<V>,
    filled: Vec<bool>,
    width: usize,
}

impl<V: Clone> Table<V> {
    /// Returns whether the row was new.
    fn fill_row(&mut self, row: usize, values: &[V]) -> bool {
        self.values[row * self.width..].iter_mut().zip(values).for_each(|(slot, value)| slot.clone_from(value));
        !std::mem::replace(&mut self.filled[row], true)
    }
}

impl<'a, R: Reading> Reader<'a, R> {
    fn parse_blocks(&mut self) -> Result<(), Error> {
        let (mut header, mut postponed) = (Vec::new(), Vec::new());
        loop {
            let token = self.lexer.next_token()?;
            if token.kind == Kind::End {
                break;
            } else if !token.is_punctuation(b'{') {
                header.push(token);
                continue;
            }
            // The format allows any text between blocks, so a header is recognised from its end.
            let opens = |pair: &[Token]| pair[0].is_keyword("probability") && pair[1].is_punctuation(b'(');
            match (header.windows(2).rposition(opens), &header[..]) {
                (Some(start), [.., last]) if last.is_punctuation(b')') => {
                    let names: Vec<_> = header[start + 1..].iter().copied().filter(Token::is_name).collect();
                    if names.iter().all(|name| self.indices.contains_key(name.text)) {
                        self.parse_table(&names, header[start].start..last.end)?;
                    } else {
                        postponed.push((self.lexer.clone(), names, header[start].start..last.end));
                        while self.lexer.next_entry()?.is_some() {}
                    }
                }
                (_, [.., keyword, name]) if keyword.is_keyword("variable") && name.is_name() => {
                    self.parse_variable(*name)?
                }
                _ if header.iter().any(|word| word.is_keyword("network")) => {
                    while self.lexer.next_entry()?.is_some() {}
                }
                _ => {
                    let expected = "`network NAME`, `variable NAME` or `probability ( NAME | PARENTS )`";
                    let message = format!("expected {expected} before this brace; {QUOTING_HINT}");
                    return Err(self.lexer.error_at(token.span(), message));
                }
            }
            header.clear();
        }
        for (lexer, names, header) in postponed {
            self.lexer = lexer;
            self.parse_table(&names, header)?;
        }
        Ok(())
    }

    fn parse_variable(&mut self, name: Token<'a>) -> Result<(), Error> {
        let (mut tokens, mut states) = (Vec::new(), Vec::new());
        while let Some(keyword) = self.lexer.next_entry()? {
            if !keyword.is_keyword("type") || !states.is_empty() {
                return Err(self
                    .lexer
                    .unexpected_token_error(keyword, "one `type discrete [ N ] { … };` or a property"));
            }
            let open = self.lexer.read_until(b'{', &mut tokens)?;
            let kind = tokens.iter().map(|token| token.text).collect::<String>().to_lowercase();
            let count = kind.strip_prefix("discrete[").and_then(|rest| rest.strip_suffix(']')?.parse::<usize>().ok());
            let count = count
                .ok_or_else(|| self.lexer.error_at(keyword.start..open.start, "expected `type discrete [ N ]`"))?;
            let close = self.lexer.read_until(b'}', &mut tokens)?;
            self.lexer.split_names(&tokens, count, &mut states);
            if states.len() != count {
                let mut message = format!("`{}` declares {count} states and lists {}", name.text, states.len());
                if states.len() > count {
                    message += &format!("; {QUOTING_HINT}");
                }
                return Err(self.lexer.error_at(keyword.start..close.end, message));
            }
        }
        let variable = match self.indices.insert(name.text, self.nodes.len()) {
            None => Variable::new(name.text, states.iter().map(|state| state.text)),
            Some(_) => Err(crate::Error::DuplicateName(name.text.into())),
        };
        let variable = variable.map_err(|error| self.lexer.error_at(name.span(), error))?;
        self.nodes.push(Node { variable, parents: Vec::new(), table: Vec::new() });
        self.name_spans.push(name.span());
        Ok(())
    }

    fn find_variable(&self, name: &Token) -> Result<usize, Error> {
        self.indices.get(name.text).copied().ok_or_else(|| {
            let known = self.nodes.iter().map(|node| node.variable.name().to_owned()).collect();
            let error = crate::Error::UnknownVariable { name: name.text.into(), known };
            let is_fragment = |declared: &&str| declared.split([' ', ',']).any(|word| word == name.text);
            match self.indices.keys().any(is_fragment) {
                true => self.lexer.error_at(name.span(), format_args!("{error}; {QUOTING_HINT}")),
                false => self.lexer.error_at(name.span(), error),
            }
        })
    }

    /// Reads the body of a `probability` block for the variables `names`, the child first.
    fn parse_table(&mut self, names: &[Token], header: Range<usize>) -> Result<(), Error> {
        let family = names.iter().map(|name| self.find_variable(name)).collect::<Result<Vec<_>, _>>()?;
        let header_error = |message: String| self.lexer.error_at(header.clone(), message);
        let (&child, parents) =
            family.split_first().ok_or_else(|| header_error("this block names no variable".into()))?;
        check_distinct(names[1..].iter().map(|name| name.text)).map_err(|error| header_error(error.to_string()))?;
        if !self.nodes[child].table.is_empty() {
            return Err(header_error(format!("`{}` already has a table; remove one of the two", names[0].text)));
        }
        let size = count_combinations(family.iter().map(|&variable| &self.nodes[variable].variable));
        self.entry_count = self.entry_count.saturating_add(size);
        if self.entry_count > MAX_ENTRIES {
            let entry_count = self.entry_count;
            return Err(header_error(format!(
                "the tables need at least {entry_count} values, and the limit is {MAX_ENTRIES}"
            )));
        }
        let width = self.nodes[child].variable.states().len();
        let mut table =
            Table { values: vec![self.reading.domain().bottom(); size], filled: vec![false; size / width], width };
        let default = self.parse_rows(&mut table, parents)?;
        for row in 0..table.filled.len() {
            match &default {
                _ if table.filled[row] => {}
                Some(values) => _ = table.fill_row(row, values),
                None => {
                    let message =
                        format!("the table of `{}` has no row{}", names[0].text, self.format_row_name(row, parents));
                    return Err(self.lexer.error_at(header, message + "; add it, or a `default` entry"));
                }
            }
        }
        (self.nodes[child].parents, self.nodes[child].table, self.name_spans[child]) =
            (parents.to_vec(), table.values, header);
        Ok(())
    }

    /// Fills in the rows that the block lists, and returns its default row.
    fn parse_rows(&mut self, table: &mut Table<Value<R>>, parents: &[usize]) -> Result<Option<Vec<Value<R>>>, Error> {
        let (mut tokens, mut states, mut values, mut default) = (Vec::new(), Vec::new(), Vec::new(), None);
        while let Some(first) = self.lexer.next_entry()? {
            let is_table = first.is_keyword("table");
            if !(is_table || first.is_punctuation(b'(') || first.is_keyword("default") && default.is_none()) {
                return Err(self
                    .lexer
                    .unexpected_token_error(first, "`( STATES ) …;`, `table …;` or one `default …;`"));
            }
            let span = first.start..self.lexer.read_until(b';', &mut tokens)?.end;
            let (mut rows, mut numbers_from) = (0..if is_table { table.filled.len() } else { 1 }, 0);
            if first.is_punctuation(b'(') {
                let close = tokens.iter().rposition(|token| token.is_punctuation(b')'));
                let close = close.ok_or_else(|| self.lexer.error_at(span.clone(), "expected `)` after the states"))?;
                self.lexer.split_names(&tokens[..close], parents.len(), &mut states);
                let row = self.row_index(&states, parents, &span)?;
                (rows, numbers_from) = (row..row + 1, close + 1);
            }
            tokens.drain(..numbers_from);
            tokens.retain(|token| !token.is_punctuation(b',') && !token.is_punctuation(b'|'));
            let expected_count = rows.len() * table.width;
            if tokens.len() != expected_count {
                let message = format!("expected {expected_count} probabilities before the `;`, found {}", tokens.len());
                return Err(self.lexer.error_at(span, message));
            }
            for (offset, row) in rows.clone().enumerate() {
                // In a `table` the child's state changes slowest, and the last parent's fastest.
                let numbers = tokens[offset..].iter().step_by(rows.len());
                self.convert_row(numbers, &mut values, || {
                    if is_table { self.format_row_name(row, parents) } else { String::new() }
                })?;
                if first.is_keyword("default") {
                    default = Some(values.clone());
                } else if !table.fill_row(row, &values) {
                    let message = format!("the row{} is given twice; remove one", self.format_row_name(row, parents));
                    return Err(self.lexer.error_at(span, message));
                }
            }
        }
        Ok(default)
    }

    fn row_index(&self, states: &[Token], parents: &[usize], entry: &Range<usize>) -> Result<usize, Error> {
        if states.len() != parents.len() {
            let mut message =
                format!("expected {} states, one for each parent, then the probabilities and a `;`", parents.len());
            let mut declared = parents.iter().flat_map(|&parent| self.nodes[parent].variable.states());
            if states.len() > parents.len() && declared.any(|state| state.contains([' ', ','])) {
                message += &format!("; {QUOTING_HINT}");
            }
            return Err(self.lexer.error_at(entry.clone(), message));
        }
        parents.iter().zip(states).try_fold(0, |row, (&parent, name)| {
            let parent = &self.nodes[parent].variable;
            let state = parent.find_state(name.text).map_err(|error| self.lexer.error_at(name.span(), error))?;
            Ok(row * parent.states().len() + state)
        })
    }

    /// Returns a phrase such as ` for (yes, no)`, which is empty if there are no `parents`.
    fn format_row_name(&self, row: usize, parents: &[usize]) -> String {
        let lists = parents.iter().map(|&parent| self.nodes[parent].variable.states());
        let states = decode_index(row, lists.clone().map(<[_]>::len));
        let names: Vec<_> = lists.zip(states).map(|(names, state)| names[state].as_str()).collect();
        if names.is_empty() { String::new() } else { format!(" for ({})", names.join(", ")) }
    }

    fn convert_row<'t>(
        &self,
        numbers: impl Iterator<Item = &'t Token<'t>> + Clone,
        values: &mut Vec<Value<R>>,
        row_name: impl Fn() -> String,
    ) -> Result<(), Error> {
        checkpoint();
        values.clear();
        if self.reading.try_convert_row_fast(numbers.clone().map(|number| number.text), values) {
            return Ok(());
        }
        let (mut row, mut span) = (Vec::new(), None::<Range<usize>>);
        for number in numbers {
            row.push(match number.text.parse::<Rational>() {
                Ok(p) if !p.is_negative() => p,
                Ok(_) | Err(ParseRationalError::Malformed) => {
                    return Err(self.lexer.unexpected_token_error(*number, "a probability"));
                }
                Err(cause) => return Err(self.lexer.error_at(number.span(), cause)),
            });
            span = Some(span.map_or(number.start, |span| span.start)..number.end);
        }
        let sum = Probability.sum(&row);
        if sum != Rational::ONE {
            if !(Rational::from(999)..=Rational::from(1001)).contains(&(&sum * Rational::from(1000))) {
                let message = format!("the row{} sums to {}; it must be within 0.001 of 1", row_name(), sum.to_f64());
                return Err(self.lexer.error_at(span.unwrap_or_default(), message));
            }
            row.iter_mut().for_each(|p| *p = &*p / &sum);
        }
        *values = self.reading.convert_row(&row);
        Ok(())
    }
}
