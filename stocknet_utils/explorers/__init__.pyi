from .packing import TooLargeError as TooLargeError
from .page import Explorer as Explorer
from .penalty_slider import explore_network as explore_network
from .rate_slider import explore_links as explore_links
from .stock_map import explore_embedding as explore_embedding
from .through_time import explore_through_time as explore_through_time
