from curate.text.pretrained.checkpoints import ONE_BATCH_AT_A_TIME, fingerprint, located

__all__ = ["ONE_BATCH_AT_A_TIME", "fingerprint", "located"]
