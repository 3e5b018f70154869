//! The qualitative part of a network: ancestors, cycles, d-separation and DOT.

use crate::{Algebra, Error, Network};

impl<A: Algebra> Network<A> {
    /// Marks the variables and all their ancestors.
    pub(crate) fn mark_ancestors(&self, variables: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut marked = vec![false; self.nodes().len()];
        let mut stack: Vec<_> = variables.into_iter().collect();
        while let Some(variable) = stack.pop() {
            if !std::mem::replace(&mut marked[variable], true) {
                stack.extend(&self.nodes()[variable].parents);
            }
        }
        marked
    }

    fn list_children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.nodes().len()];
        for (child, node) in self.nodes().iter().enumerate() {
            node.parents.iter().for_each(|&parent| children[parent].push(child));
        }
        children
    }

    pub(crate) fn check_acyclic(&self) -> Result<(), Error> {
        let (nodes, children) = (self.nodes(), self.list_children());
        let mut in_degrees: Vec<_> = nodes.iter().map(|node| node.parents.len()).collect();
        let mut ready: Vec<_> = (0..nodes.len()).filter(|&v| in_degrees[v] == 0).collect();
        while let Some(variable) = ready.pop() {
            for &child in &children[variable] {
                in_degrees[child] -= 1;
                ready.extend((in_degrees[child] == 0).then_some(child));
            }
        }
        // Each node with a positive in-degree has such a parent, so following those parents reaches a cycle.
        let (mut path, mut path_indices) = (Vec::new(), vec![None; nodes.len()]);
        let mut next = in_degrees.iter().position(|&count| count > 0);
        while let Some(variable) = next {
            path.push(nodes[variable].variable.name().to_owned());
            if let Some(start) = path_indices[variable].replace(path.len() - 1) {
                return Err(Error::Cycle(path.drain(start..).rev().collect()));
            }
            next = nodes[variable].parents.iter().copied().find(|&parent| in_degrees[parent] > 0);
        }
        Ok(())
    }

    /// Returns true if `given` blocks every path between `xs` and `ys`, in time linear in the size of the graph.
    ///
    /// The variables are then independent in every measure that the graph represents.
    ///
    /// # Errors
    ///
    /// Returns [`Error::OutOfRange`] if an index is not a variable.
    pub fn d_separated(&self, xs: &[usize], ys: &[usize], given: &[usize]) -> Result<bool, Error> {
        self.check_variables(xs.iter().chain(ys).chain(given))?;
        let children = self.list_children();
        let mut observed = vec![false; children.len()];
        given.iter().for_each(|&variable| observed[variable] = true);
        // Shachter's Bayes ball: each variable is entered at most once from a child and once from a parent.
        let mut entered = vec![[false; 2]; children.len()];
        let mut stack: Vec<_> = xs.iter().map(|&x| (x, false)).collect();
        while let Some((variable, from_parent)) = stack.pop() {
            if std::mem::replace(&mut entered[variable][usize::from(from_parent)], true) {
                continue;
            }
            if !observed[variable] {
                stack.extend(children[variable].iter().map(|&child| (child, true)));
            }
            if observed[variable] == from_parent {
                stack.extend(self.nodes()[variable].parents.iter().map(|&parent| (parent, false)));
            }
        }
        Ok(ys.iter().all(|&y| observed[y] || entered[y] == [false; 2]))
    }

    /// The graph in Graphviz's DOT language. Names appear only as escaped labels.
    pub fn to_dot(&self) -> String {
        let mut dot = String::from("digraph network {\n");
        for (i, node) in self.nodes().iter().enumerate() {
            let label = node.variable.name().replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
            dot += &format!("  n{i} [label=\"{label}\"];\n");
        }
        for (i, node) in self.nodes().iter().enumerate() {
            dot.extend(node.parents.iter().map(|parent| format!("  n{parent} -> n{i};\n")));
        }
        dot + "}\n"
    }
}
