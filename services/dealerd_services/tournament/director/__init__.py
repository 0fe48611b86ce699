"""One tournament as pure logic: it takes commands and results, and leaves orders to carry out."""
