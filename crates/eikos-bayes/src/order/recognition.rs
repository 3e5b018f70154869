//! Recognises a component whose atoms compare two variables, or one with a constant.

use eikos_num::Rational;
use eikos_solve::find_connected_components;
use eikos_space::{Proposition, Region, Term};
use rustc_hash::FxHashMap;

use super::{Family, NotApplicable};
use crate::mass::Component;
use crate::region::{Leaf, list_leaves};
use crate::value::Value;

/// A formula about the order of nodes. The first nodes are independent variables, and the others are constants.
pub struct OrderFormula {
    pub family: Family,
    /// The parameters `a` and `b` of each variable.
    pub parameters: Vec<(Rational, Rational)>,
    /// In increasing order.
    pub constants: Vec<Rational>,
    pub region: Region,
    /// For each leaf of `region` and its negation, the lesser node and the greater.
    pub comparisons: FxHashMap<Region, (usize, usize)>,
    /// The factor that normalises the integral of the densities.
    pub constant_factor: Value,
}

#[derive(Clone)]
enum Operand {
    /// A variable x, or 1 − x if it is reflected.
    Variable {
        index: usize,
        is_reflected: bool,
    },
    Constant(Rational),
}

/// Two operands whose difference is a positive multiple of a term.
type Difference = [Operand; 2];

/// Writes `term` as a difference. The variables are the weights of `categories`.
fn parse_difference(family: Family, categories: &[usize], term: &Term) -> Result<Difference, NotApplicable> {
    let to_operand = |category: usize, is_reflected: bool| {
        categories
            .binary_search(&category)
            .map(|index| Operand::Variable { index, is_reflected })
            .or(Err(NotApplicable))
    };
    let homogeneous;
    let term = if family == Family::Gamma && !term.constant().is_zero() {
        homogeneous =
            term.add_multiple(term.constant(), &(Term::sum_of(categories.iter().copied()) - Term::from(Rational::ONE)));
        &homogeneous
    } else {
        term
    };
    let (mut difference, slope) = match (term.coefficients(), family) {
        ([(x, a), (y, b)], _) if *a == -b && term.constant().is_zero() => {
            ([to_operand(*x, false)?, to_operand(*y, false)?], a)
        }
        ([(x, a), (y, b)], Family::Beta) if a == b && *a == -term.constant() => {
            ([to_operand(*x, false)?, to_operand(*y, true)?], a)
        }
        ([(x, a)], Family::Beta) => ([to_operand(*x, false)?, Operand::Constant(-term.constant() / a)], a),
        _ => return Err(NotApplicable),
    };
    if slope.is_negative() {
        difference.reverse();
    }
    Ok(difference)
}

/// Chooses the variables to replace by 1 − x, so that no difference has exactly one reflected operand.
fn choose_reflections(variable_count: usize, differences: &[Difference]) -> Result<Vec<bool>, NotApplicable> {
    let mut neighbours = vec![Vec::new(); variable_count];
    for difference in differences {
        if let [
            Operand::Variable { index: x, is_reflected: first },
            Operand::Variable { index: y, is_reflected: second },
        ] = *difference
        {
            neighbours[x].push((y, first != second));
            neighbours[y].push((x, first != second));
        }
    }
    let mut reflections = vec![None; variable_count];
    for root in 0..variable_count {
        let mut pending = vec![(root, reflections[root].unwrap_or(false))];
        while let Some((variable, is_reflected)) = pending.pop() {
            match reflections[variable].replace(is_reflected) {
                None => pending
                    .extend(neighbours[variable].iter().map(|&(other, differs)| (other, is_reflected != differs))),
                Some(earlier) if earlier != is_reflected => return Err(NotApplicable),
                Some(_) => (),
            }
        }
    }
    Ok(reflections.into_iter().flatten().collect())
}

/// Rewrites `difference` over the variables after `reflections`, using x − y = (1 − y) − (1 − x).
fn apply_reflections(difference: &mut Difference, reflections: &[bool]) {
    let disagrees = |operand: &Operand| matches!(*operand, Operand::Variable { index, is_reflected } if is_reflected != reflections[index]);
    if difference.iter().any(disagrees) {
        difference.reverse();
        for operand in difference {
            if let Operand::Constant(value) = operand {
                *value = Rational::ONE - &*value;
            }
        }
    }
}

fn list_variables(difference: &Difference) -> impl Iterator<Item = usize> {
    difference
        .iter()
        .filter_map(|operand| if let Operand::Variable { index, .. } = operand { Some(*index) } else { None })
}

fn find_constant(difference: &Difference) -> Option<&Rational> {
    difference.iter().find_map(|operand| if let Operand::Constant(value) = operand { Some(value) } else { None })
}

impl OrderFormula {
    pub fn new(component: &Component) -> Result<Self, NotApplicable> {
        let Component { dirichlet, urns, equations, region } = component;
        let (family, categories) = match urns[..] {
            _ if urns.iter().all(|&urn| dirichlet.categories[urn].len() == 2) => {
                (Family::Beta, urns.iter().map(|&urn| dirichlet.categories[urn][0]).collect())
            }
            [urn] => (Family::Gamma, dirichlet.categories[urn].clone()),
            _ => return Err(NotApplicable),
        };
        let leaves = list_leaves(region);
        let parse_leaf = |(_, leaf): &(Region, Leaf)| match leaf {
            Leaf::Inequality(constraint) => {
                parse_difference(family, &categories, &dirichlet.normalise_term(&constraint.term))
            }
            _ => Err(NotApplicable),
        };
        let parse_equation = |term| parse_difference(family, &categories, term);
        let mut differences =
            leaves.iter().map(parse_leaf).chain(equations.iter().map(parse_equation)).collect::<Result<Vec<_>, _>>()?;
        let reflections = choose_reflections(categories.len(), &differences)?;
        differences.iter_mut().for_each(|difference| apply_reflections(difference, &reflections));
        let get_parameters = |index: usize| match family {
            Family::Gamma => (dirichlet.shapes[categories[index]].clone(), Rational::ONE),
            Family::Beta => {
                let get_shape = |is_second: bool| {
                    dirichlet.shapes[dirichlet.categories[urns[index]][usize::from(is_second)]].clone()
                };
                (get_shape(reflections[index]), get_shape(!reflections[index]))
            }
        };
        let parameters: Vec<_> = (0..categories.len()).map(get_parameters).collect();
        let (inequalities, equalities) = differences.split_at(leaves.len());
        let mut formula = Self {
            family,
            parameters: Vec::new(),
            constants: differences.iter().filter_map(find_constant).cloned().collect(),
            region: region.clone(),
            comparisons: FxHashMap::default(),
            constant_factor: compute_normaliser(family, &parameters, equations.len())?,
        };
        formula.constants.sort_unstable();
        formula.constants.dedup();
        let operands = formula.merge_equal_variables(&parameters, equalities)?;
        for ((leaf, _), difference) in leaves.iter().zip(inequalities) {
            let [lesser, greater] = difference.each_ref().map(|operand| match operand {
                Operand::Variable { index, .. } => formula.find_node(&operands[*index]),
                constant => formula.find_node(constant),
            });
            formula.comparisons.extend([(leaf.clone(), (lesser, greater)), (leaf.not(), (greater, lesser))]);
        }
        Ok(formula)
    }

    fn find_node(&self, operand: &Operand) -> usize {
        match operand {
            Operand::Variable { index, .. } => *index,
            Operand::Constant(value) => self.parameters.len() + self.constants.partition_point(|other| other < value),
        }
    }

    /// Multiplies the densities of equal variables, and evaluates those that equal a constant. Returns what each of the
    /// original variables has become.
    fn merge_equal_variables(
        &mut self,
        parameters: &[(Rational, Rational)],
        equalities: &[Difference],
    ) -> Result<Vec<Operand>, NotApplicable> {
        let (mut equality_indices, mut values) = (vec![Vec::new(); parameters.len()], vec![None; parameters.len()]);
        for (index, equality) in equalities.iter().enumerate() {
            for variable in list_variables(equality) {
                equality_indices[variable].push(index);
                values[variable] = values[variable].or(find_constant(equality));
            }
        }
        let mut operands = vec![Operand::Constant(Rational::ZERO); parameters.len()];
        for members in find_connected_components(equality_indices) {
            let merge_count = Rational::from(members.len() - 1);
            let a = members.iter().map(|&index| &parameters[index].0).sum::<Rational>() - &merge_count;
            let b: Rational = members.iter().map(|&index| &parameters[index].1).sum();
            let b = if self.family == Family::Beta { b - merge_count } else { b };
            let operand = match members.iter().find_map(|&index| values[index]) {
                Some(x) => {
                    let density = Value::compute_power(x, &(a - Rational::ONE))
                        * Value::compute_power(&(Rational::ONE - x), &(b - Rational::ONE));
                    self.constant_factor = self.constant_factor.clone() * density;
                    Operand::Constant(x.clone())
                }
                None if !a.is_positive() || !b.is_positive() => return Err(NotApplicable),
                None => {
                    self.parameters.push((a, b));
                    Operand::Variable { index: self.parameters.len() - 1, is_reflected: false }
                }
            };
            members.into_iter().for_each(|index| operands[index] = operand.clone());
        }
        Ok(operands)
    }
}

/// The weights of an urn are its Gamma variables over their total T, which is independent of them. So k equations on
/// the variables have E[T^−k] = Γ(A − k)/Γ(A) times the density of the same equations on the weights.
fn compute_normaliser(
    family: Family,
    parameters: &[(Rational, Rational)],
    equation_count: usize,
) -> Result<Value, NotApplicable> {
    if family == Family::Beta {
        return Ok(Value::one() / parameters.iter().map(|(a, b)| Value::compute_beta([a, b].into_iter())).product());
    }
    let shapes = parameters.iter().map(|(a, _)| a);
    let reduced_total = shapes.clone().sum::<Rational>() - Rational::from(equation_count);
    if !reduced_total.is_positive() {
        return Err(NotApplicable);
    }
    Ok(Value::one() / Value::compute_beta(shapes) / Value::compute_gamma(&reduced_total))
}
