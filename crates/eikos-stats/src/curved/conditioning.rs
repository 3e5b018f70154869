//! Independence as a linear hypothesis. Given the totals of a table's rows, each row is an urn, and independence says
//! that those urns are equal. G² is the same, and a test that is valid for all totals is valid outright.

use eikos_belief::{Constraint, Error, Evidence, Map, Model, NonlinearAtom, Region, Space, Term, Urn, Worlds};

/// Returns the model of the rows and the null in it, if `null` says only that some disjoint tables are independent, and
/// `model` assumes nothing of their urns.
pub(crate) fn condition_on_rows(model: &Model, null: &Region) -> Result<Option<(Model, Region)>, Error> {
    let Some(atoms) = null.conjuncts().iter().map(Region::as_nonlinear).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let (space, outcomes) = (model.space(), null.outcomes());
    let is_tested = |outcome: usize| {
        let urn = &space.ranges()[space.urn_of(outcome)];
        outcomes.get(outcomes.partition_point(|&other| other < urn.start)).is_some_and(|other| urn.contains(other))
    };
    let are_disjoint = atoms.iter().map(|atom| atom.outcomes().len()).sum::<usize>() == outcomes.len();
    if atoms.is_empty()
        || !are_disjoint
        || !model.evidence().is_fully_observed()
        || model.announced().outcomes().into_iter().any(is_tested)
    {
        return Ok(None);
    }
    let (mut urns, mut counts, mut equations) = (Vec::new(), Vec::new(), Vec::new());
    for atom in &atoms {
        let NonlinearAtom::Independence(table) = &**atom else { return Ok(None) };
        let size = table.column_count;
        for (index, row) in table.entries.chunks(size).enumerate() {
            let cells = (counts.len()..counts.len() + size - 1).filter(|_| index > 0);
            equations
                .extend(cells.map(|cell| Constraint::equal(Term::variable(cell - size), Term::variable(cell)).into()));
            urns.push(Urn::named(urns.len().to_string(), (0..size).map(|column| column.to_string())));
            for cell in row {
                let Some(count) =
                    cell.iter().try_fold(0_u64, |sum, &outcome| sum.checked_add(model.evidence().count(outcome)))
                else {
                    return Ok(None);
                };
                counts.push(count);
            }
        }
    }
    let space = Space::new(urns)?;
    let evidence = Evidence::from_counts(&space, counts)?;
    Ok(Some((Model::new(space, Worlds::Simplex, Map::Uniform)?.observe(&evidence)?, Region::all(equations))))
}
