# A one-folder bundle for the system that builds it. From the checkout: pyinstaller packaging/bundle/workbench.spec
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules
from PySide6.QtGui import QImageReader
from PySide6.QtCore import QSize

HERE = Path(SPECPATH)
ROOT = HERE.parent.parent
sys.path[:0] = [str(HERE), str(ROOT)]

from notices import notices
from trimming import UNUSED_MODULES, strip_symbols, used_binaries, used_files
from workbench.core.about import NAME, SHORT_NAME, VERSION

icon = Path(workpath, "icon.png")
drawing = QImageReader(str(ROOT / "resources" / "icon.svg"))
drawing.setScaledSize(QSize(512, 512))
assert drawing.read().save(str(icon))

icon_font = collect_data_files("qtawesome", includes=["fonts/materialdesignicons6-*"])
analysis = Analysis(
    [str(HERE / "start.py")],
    pathex=[str(ROOT)],
    datas=[(str(ROOT / "resources"), "workbench/resources"), *icon_font],
    # Tasks are imported by name.
    hiddenimports=collect_submodules("workbench.tasks"),
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
    excludes=list(UNUSED_MODULES),
)
analysis.binaries, analysis.datas = used_binaries(analysis.binaries), used_files(analysis.datas)
modules = PYZ(analysis.pure)
icons = {} if sys.platform == "linux" else {"icon": str(icon)}
programs = [EXE(modules, analysis.scripts, exclude_binaries=True, name="workbench", **icons)]
if sys.platform != "linux":
    # There a program has either a terminal or none. The first is the one that a double click starts.
    programs.insert(0, EXE(modules, analysis.scripts, exclude_binaries=True, name=NAME, console=False, **icons))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name=SHORT_NAME)

out = Path(DISTPATH, SHORT_NAME)
strip_symbols(out / "_internal")
text = notices([source for _, source, _ in (*analysis.pure, *analysis.binaries)])
(out / "THIRD-PARTY-NOTICES.txt").write_text(text, encoding="utf-8")
if sys.platform == "linux":
    shutil.copytree(HERE / "linux", out, dirs_exist_ok=True)
    shutil.copy(ROOT / "resources" / "icon.svg", out / f"{SHORT_NAME}.svg")
if sys.platform == "darwin":
    kind = {"CFBundleTypeName": "Workspace", "CFBundleTypeExtensions": ["workbench"], "CFBundleTypeRole": "Editor"}
    BUNDLE(
        folder,
        [("THIRD-PARTY-NOTICES.txt", str(out / "THIRD-PARTY-NOTICES.txt"), "DATA")],
        name=f"{NAME}.app",
        version=VERSION,
        info_plist={"CFBundleExecutable": NAME, "CFBundleDocumentTypes": [kind], "LSBackgroundOnly": False},
        **icons,
    )
