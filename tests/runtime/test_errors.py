from dealerd.api.v1.common_pb2 import Refusal
from dealerd.runtime.errors import Refused, UpgradeIncomplete


def test_a_refusal_with_no_class_of_its_own_gets_none_that_says_something_else():
    def class_of(reason):
        return type(Refused.from_refusal(Refusal(code=Refused.code.value[0], reason=reason)))

    assert class_of("INSUFFICIENT_FUNDS") is Refused
    assert class_of("UPGRADE_INCOMPLETE") is UpgradeIncomplete
