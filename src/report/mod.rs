//! Results as text, JSON, JUnit, HTML and SVG.
