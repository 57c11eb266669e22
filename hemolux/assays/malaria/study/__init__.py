"""The illumination study of paper 000: learned light against five fixed schemes."""
