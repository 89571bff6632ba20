//! Thousands of crawlers, stepped together on worker threads.
