"""Times scree beside its peers. Start it with run.sh.

A scene is a template in scenes/ and a module that fills it in, as pile.py is. A section of the output is a
function in sections/, listed in __main__.py.
"""
