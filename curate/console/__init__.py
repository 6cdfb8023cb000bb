"""What commands print, and how a public function becomes a command."""
