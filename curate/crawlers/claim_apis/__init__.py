"""Claims straight from the Google Fact Check Tools API and the Data Commons ClaimReview feed."""
