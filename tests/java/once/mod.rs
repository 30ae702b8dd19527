//! The tests whose projects bring their own Hadoop.

mod build_tools;
mod hbase;
mod installed;

#[test]
fn the_pages_on_java_can_be_followed() {
    crate::follow::follow("docs/java.md");
    crate::follow::follow("docs/mrunit.md");
}
