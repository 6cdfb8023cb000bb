UPDATE articles SET hold = 'no_claim' WHERE hold IS NOT NULL;
