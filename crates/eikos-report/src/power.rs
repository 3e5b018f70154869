//! The result of a power analysis.

use std::io::{self, Write};

use eikos::queries::power::{Goal, PowerReport};
use serde_json::json;

use crate::Render;
use crate::format::{abbreviate_statement, format_count, format_decimal, pluralize};
use crate::json::write_json_line;
use crate::text::findings::format_percent;

impl Render for PowerReport {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let power = &self.power;
        let format_share = |share: f64| {
            format!("{:.1}% ± {}", 100.0 * share, format_decimal(100.0 * power.compute_standard_error(share), 1))
        };
        let [truth, true_finding, false_finding] =
            if power.is_true { ["holds", "supported", "contradicted"] } else { ["fails", "contradicted", "supported"] };
        let (size, level) = (pluralize(power.trials.into(), "observation"), format_percent(self.level.to_f64()));
        writeln!(out, "{} {truth} at the truth.", abbreviate_statement(&self.hypothesis))?;
        match self.goal {
            Goal::Power(target) => writeln!(
                out,
                "{} power at the {level} level takes about {size} in each group:",
                format_percent(target)
            )?,
            _ => writeln!(out, "With {size} in each group, at the {level} level:")?,
        }
        writeln!(out, "  power: {true_finding} in {}", format_share(power.get_power()))?;
        writeln!(out, "  error rate: {false_finding} in {}", format_share(power.get_error_rate()))?;
        let looks = self
            .look_count
            .map(|count| format!(", each stopping at the first finding of {}", pluralize(count.into(), "look")));
        writeln!(out, "From {} simulated studies{}.", format_count(power.run_count.into()), looks.unwrap_or_default())
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let power = &self.power;
        let object = json!({
            "query": "power",
            "formula": self.hypothesis,
            "holds": power.is_true,
            "trials": power.trials,
            "power": power.get_power(),
            "standard_error": power.compute_standard_error(power.get_power()),
            "error_rate": power.get_error_rate(),
            "supported": power.supported,
            "contradicted": power.contradicted,
            "level": self.level.to_f64(),
            "runs": power.run_count,
            "looks": self.look_count.unwrap_or(1),
        });
        write_json_line(out, &object)
    }
}
