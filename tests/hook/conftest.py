from tests.policy.conftest import user

__all__ = ["user"]
