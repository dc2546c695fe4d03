from .blocks import block_indices as block_indices
from .errors import InputError as InputError
from .parallel import map_seeded as map_seeded
from .parallel import use_scheduler as use_scheduler
from .wording import counted as counted
from .wording import level_name as level_name
from .wording import listed as listed
