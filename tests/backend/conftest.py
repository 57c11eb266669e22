from tests.support.service import (
    installation,
    installation_admin,
    other_site,
    outsider,
    site,
    technician,
)

__all__ = ["installation", "installation_admin", "other_site", "outsider", "site", "technician"]
