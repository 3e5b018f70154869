//! The results of Eikos as text, JSON, CSV, HTML and SVG, exactly as the command-line tool prints them.
//!
//! ```
//! use eikos::ExecutionOptions;
//! use eikos::analysis::Analysis;
//! use eikos_report::{AnalysisRenderer, Render};
//!
//! let report = Analysis::from_counts([
//!     ("treatment", [("stroke", 45), ("none", 179)]),
//!     ("control", [("stroke", 28), ("none", 199)]),
//! ])?
//! .with_hypothesis("w(treatment.stroke) > w(control.stroke)")?
//! .run(&ExecutionOptions::default())?;
//!
//! let renderer = AnalysisRenderer::new(&report);
//! assert!(renderer.to_text().contains("supported: the data support it at the 5% level"));
//! assert!(renderer.format_html(&["the trial".into()], &renderer.draw_plots()?).contains("<svg"));
//!
//! let json = serde_json::to_value(renderer.to_record())?;
//! assert_eq!(json["warnings"][0]["kind"], "independent_draws");
//! assert_eq!(json["records"][2]["finding"], "supported");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every result implements [`Render`], directly or through a renderer that adds what the reader asked for. The JSON
//! of statements and analyses is the serialised form of the types in [`record`].
//!
//! | Feature | Adds the results of |
//! |---|---|
//! | `defaults` | `eikos::queries::defaults` |
//! | `network` | `eikos::queries::network` |
//! | `validity` | `eikos::queries::validity` |

mod analysis;
mod csv;
#[cfg(feature = "defaults")]
pub mod defaults;
mod format;
mod json;
#[cfg(feature = "network")]
pub mod network;
mod plot;
mod power;
pub mod record;
mod render;
mod reply;
mod simulation;
mod text;
#[cfg(feature = "validity")]
mod validity;
mod verification;

pub use self::analysis::AnalysisRenderer;
pub use self::format::{abbreviate_statement, pluralize};
pub use self::plot::PlotError;
pub use self::render::Render;
pub use self::reply::ReplyRenderer;
pub use self::simulation::SimulationRenderer;
