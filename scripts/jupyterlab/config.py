"""JupyterLab's settings for scripts/notebooks."""

from pathlib import Path

HERE = Path(__file__).resolve().parent

settings = get_config()  # noqa: F821, since Jupyter provides it
# The notebooks link to the manual, and JupyterLab opens nothing outside its root.
settings.ServerApp.root_dir = str(HERE.parents[1])
settings.LabApp.default_url = "/lab/tree/notebooks"
settings.LabApp.app_settings_dir = str(HERE)  # overrides.json opens Markdown as a page
