//! Enumerates the best points of a block that links several urns, urn by urn.
//!
//! Branching on single variables visits the product of the urns' near-optimal points. But the Lagrangian bound is
//! separable: a point falls short of it by at least a loss for each variable, plus multiplier times slack for each cut.
//! So each urn's points within a budget are listed once, and grouped by their contributions to the cuts, and the search
//! runs over those groups. Losses are rounded down to integers, so the pruning is exact.

use super::block::Block;
use super::bound::Bound;
use crate::Error;
use eikos_num::Interval;
use eikos_num::execution::checkpoint;
use std::collections::BTreeMap;
use std::ops::Range;

/// The number of units of loss in one nat.
const UNITS_PER_NAT: f64 = (1_u64 << 32) as f64;
/// The maximum budget in nats, and the maximum magnitude of a cut's value. Below them no sum or product overflows.
pub(super) const MAX_BUDGET: f64 = 1e3;
const MAX_CUT_MAGNITUDE: i128 = 1 << 40;
/// The maximum number of steps of one enumeration.
const MAX_WORK: usize = 2_000_000;
/// On a grid so fine that a variable has more values than this on one side of the optimum, branching is better.
const MAX_RADIUS: i64 = 100;
/// The cost in steps of listing a point of one urn, and of visiting a point of the block.
const LISTING_WORK: usize = 8;
const VISITING_WORK: usize = 200;

/// Why an enumeration ended early.
pub(super) enum Stop {
    TooMuchWork,
    Failed(Error),
}

/// Returns a number of units that is at most `nats`, which is a loss and so not negative.
fn round_loss_down(nats: Interval) -> i64 {
    ((nats * Interval::from(UNITS_PER_NAT)).lower().max(0.0) as i64).min((2.0 * MAX_BUDGET * UNITS_PER_NAT) as i64)
}

fn round_budget_up(nats: f64) -> i64 {
    (nats.min(MAX_BUDGET) * UNITS_PER_NAT).ceil() as i64
}

/// A cut that is not the equation of an urn.
struct IntegerCut {
    coefficients: Vec<i64>,
    constant: i64,
    is_equality: bool,
    /// The loss for each unit of slack.
    multiplier: i64,
}

/// The points of one urn that contribute the same to each cut, each with its loss, the least first.
struct Group {
    contributions: Vec<i64>,
    members: Vec<(i64, Vec<i64>)>,
}

/// Receives a point, and returns the budget in nats that remains. A negative budget ends the enumeration.
pub(super) type Visitor<'a> = &'a mut dyn FnMut(&[i64]) -> Result<f64, Error>;

pub(super) struct ProductSearch<'a> {
    bound: &'a Bound<'a>,
    block: &'a Block,
    urns: &'a [Range<usize>],
    cuts: Vec<IntegerCut>,
    budget: i64,
    work: usize,
}

/// The groups of each urn, the least loss first, and for each urn and cut the range of what it and later urns add.
struct Lists {
    groups: Vec<Vec<Group>>,
    remaining: Vec<Vec<(i64, i64)>>,
}

impl<'a> ProductSearch<'a> {
    /// Returns `None` if a cut is too large for machine integers. The variables of `block` must be those of `urns`.
    pub fn new(bound: &'a Bound, block: &'a Block, urns: &'a [Range<usize>]) -> Option<Self> {
        let mut cuts = Vec::new();
        for (cut, &multiplier) in block.cuts.iter().zip(&bound.multipliers).skip(urns.len()) {
            let (mut coefficients, constant) = (vec![0; block.lower.len()], cut.term.constant().to_i64()?);
            let mut magnitude = i128::from(constant).abs();
            for (i, a) in cut.term.coefficients() {
                coefficients[*i] = a.to_i64()?;
                magnitude += i128::from(coefficients[*i]).abs() * i128::from(block.upper[*i]);
                (magnitude <= MAX_CUT_MAGNITUDE).then_some(())?;
            }
            (magnitude <= MAX_CUT_MAGNITUDE).then_some(())?;
            let multiplier = round_loss_down(multiplier.into());
            cuts.push(IntegerCut { coefficients, constant, is_equality: cut.is_equality, multiplier });
        }
        Some(Self { bound, block, urns, cuts, budget: 0, work: 0 })
    }

    fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.work += work;
        if self.work > MAX_WORK { Err(Stop::TooMuchWork) } else { Ok(()) }
    }

    /// Returns the values of variable `i` whose loss is within the budget, each with that loss, in order of value.
    fn list_values(&mut self, i: usize) -> Result<Vec<(i64, i64)>, Stop> {
        let (centre, mut values) = (self.bound.point[i], Vec::new());
        for (start, direction) in [(centre - 1, -1), (centre, 1)] {
            let candidates = std::iter::successors(Some(start), |k| Some(k + direction));
            for value in candidates.take_while(|k| (self.block.lower[i]..=self.block.upper[i]).contains(k)) {
                self.spend(if (value - centre).abs() > MAX_RADIUS { MAX_WORK } else { LISTING_WORK })?;
                let (loss, is_descending) = self.bound.enclose_loss(i, value);
                match round_loss_down(loss) {
                    loss if loss <= self.budget => values.push((value, loss)),
                    _ if is_descending => break,
                    _ => {}
                }
            }
        }
        values.sort_unstable();
        Ok(values)
    }

    /// Appends to `points` each completion of `prefix` from `values` that adds `missing` steps within the budget.
    fn list_points(
        &mut self,
        values: &[Vec<(i64, i64)>],
        (prefix, loss): (&mut Vec<i64>, i64),
        missing: i64,
        points: &mut Vec<(i64, Vec<i64>)>,
    ) -> Result<(), Stop> {
        let Some((own, later)) = values.split_first() else {
            points.push((loss, prefix.clone()));
            return self.spend(LISTING_WORK + self.cuts.len());
        };
        let min_value = missing - later.iter().filter_map(|values| values.last()).map(|x| x.0).sum::<i64>();
        let max_value = missing - later.iter().filter_map(|values| values.first()).map(|x| x.0).sum::<i64>();
        for &(value, own_loss) in
            own[own.partition_point(|x| x.0 < min_value)..].iter().take_while(|x| x.0 <= max_value)
        {
            self.spend(1)?;
            if loss + own_loss <= self.budget {
                prefix.push(value);
                self.list_points(later, (prefix, loss + own_loss), missing - value, points)?;
                prefix.pop();
            }
        }
        Ok(())
    }

    fn list_groups(&mut self, urn: Range<usize>) -> Result<Vec<Group>, Stop> {
        let values = urn.clone().map(|i| self.list_values(i)).collect::<Result<Vec<_>, _>>()?;
        let (mut points, mut groups) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        self.list_points(&values, (&mut Vec::new(), 0), self.bound.point[urn.clone()].iter().sum(), &mut points)?;
        points.sort_unstable();
        for (loss, point) in points {
            let contribute =
                |cut: &IntegerCut| cut.coefficients[urn.clone()].iter().zip(&point).map(|(a, k)| a * k).sum();
            groups.entry(Vec::from_iter(self.cuts.iter().map(contribute))).or_default().push((loss, point));
        }
        let mut groups: Vec<_> =
            groups.into_iter().map(|(contributions, members)| Group { contributions, members }).collect();
        groups.sort_by_key(|group| group.members[0].0);
        Ok(groups)
    }

    /// Passes to `visit` every point of the block that satisfies the cuts, and is within `budget` nats of the bound.
    pub fn enumerate(&mut self, budget: f64, visit: Visitor) -> Result<(), Stop> {
        checkpoint();
        self.budget = round_budget_up(budget);
        let groups = self.urns.iter().map(|urn| self.list_groups(urn.clone())).collect::<Result<Vec<_>, _>>()?;
        let mut remaining = vec![vec![(0, 0); self.cuts.len()]; groups.len() + 1];
        for (urn, groups) in groups.iter().enumerate().rev() {
            for cut in 0..self.cuts.len() {
                let contributions = || groups.iter().map(|group| group.contributions[cut]);
                let Some((min, max)) = contributions().min().zip(contributions().max()) else { return Ok(()) };
                remaining[urn][cut] = (remaining[urn + 1][cut].0 + min, remaining[urn + 1][cut].1 + max);
            }
        }
        let mut values: Vec<_> = self.cuts.iter().map(|cut| cut.constant).collect();
        self.choose_groups(&Lists { groups, remaining }, &mut Vec::new(), &mut values, 0, visit)
    }

    /// Returns a lower bound on the loss from slack, if the cuts, now at `values`, can hold after adding `remaining`.
    fn bound_slack_loss(&self, values: &[i64], remaining: &[(i64, i64)]) -> Option<i64> {
        self.cuts.iter().zip(values).zip(remaining).try_fold(0_i64, |loss, ((cut, value), (min, max))| {
            let slack = (-value - max).max(0);
            (value + min <= 0 && !(cut.is_equality && slack > 0))
                .then(|| loss.saturating_add(slack.saturating_mul(cut.multiplier)))
        })
    }

    /// Extends `chosen` by a group of the next urn. The cuts are at `values`, and the best members lose `loss`.
    fn choose_groups<'g>(
        &mut self,
        lists: &'g Lists,
        chosen: &mut Vec<&'g Group>,
        values: &mut [i64],
        loss: i64,
        visit: Visitor,
    ) -> Result<(), Stop> {
        self.spend(1 + self.cuts.len() / 8)?;
        let slack_loss = self.bound_slack_loss(values, &lists.remaining[chosen.len()]);
        let Some(total) = slack_loss.map(|x| x.saturating_add(loss)).filter(|&x| x <= self.budget) else {
            return Ok(());
        };
        let Some(groups) = lists.groups.get(chosen.len()) else {
            return self.choose_members(chosen, &mut Vec::new(), total, visit);
        };
        for group in groups {
            if total + group.members[0].0 > self.budget {
                break;
            }
            values.iter_mut().zip(&group.contributions).for_each(|(value, contribution)| *value += contribution);
            chosen.push(group);
            self.choose_groups(lists, chosen, values, loss + group.members[0].0, visit)?;
            chosen.pop();
            values.iter_mut().zip(&group.contributions).for_each(|(value, contribution)| *value -= contribution);
        }
        Ok(())
    }

    /// Extends `point` by a member of each of `groups`. With their best members, it would lose `loss`.
    fn choose_members(
        &mut self,
        groups: &[&Group],
        point: &mut Vec<i64>,
        loss: i64,
        visit: Visitor,
    ) -> Result<(), Stop> {
        let Some((group, later)) = groups.split_first() else {
            self.budget = self.budget.min(round_budget_up(visit(point).map_err(Stop::Failed)?));
            return self.spend(VISITING_WORK);
        };
        for (member_loss, member) in &group.members {
            let (loss, length) = (loss + member_loss - group.members[0].0, point.len());
            if loss > self.budget {
                break;
            }
            point.extend(member);
            self.choose_members(later, point, loss, visit)?;
            point.truncate(length);
        }
        Ok(())
    }
}
