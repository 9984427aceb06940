@echo off
rem Runs wheelyard in a private environment, which is made at first use.
setlocal
if not defined PYTHON set PYTHON=python
"%PYTHON%" "%~dp0bootstrap.py" wheelyard %*
exit /b %ERRORLEVEL%
